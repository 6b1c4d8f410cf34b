// A function's Code as assembly. See code.h.
#pragma once

#include <algorithm>

#include "emit/file_format.h"
#include "emit/frame_description.h"
#include "emit/unwind_index.h"
#include "machine/code.h"
#include "machine/relax.h"
#include "machine/target.h"

namespace lathe::machine {

// The size of each direct branch, in the order of the code.
inline Vec<u32> size_branches(const Function& function, const BranchPrinter& printer) {
  Relaxer relaxer(function);
  Vec<Relaxer::Place> starts(function.arena());
  u32 offset = 0;
  for (const BlockId block : function.order) {
    relaxer.start_block(block, offset);
    for (const Inst& inst : function.code(block)) {
      if (const BlockId target = direct_target(function, inst, function.info(inst))) {
        starts.push_back(relaxer.place_at(offset));
        relaxer.add_branch(inst, target, offset);
      } else if (inst.opcode >= generic::first_target) {
        offset += printer.largest_size(function, inst);
      }
    }
  }
  relaxer.relax();
  Vec<u32> sizes(function.arena());
  for (const Relaxer::Place start : starts)
    sizes.push_back(relaxer.position({start.offset, start.gaps_before + 1}) - relaxer.position(start));
  return sizes;
}

// The assembler makes the frame's description and sizes the branches, each if it can.
class TextCode final : private SymbolNames {
 public:
  TextCode(const Function& function, const emit::Format& format) : function_(function), format_(format) {
    // Only these tables refer to the start.
    const ir::Tables& tables = function.source.tables();
    if (!tables.locations.empty() || !tables.landing_pads.empty() || function.target.traceback || !has_directives_)
      mark();
    list_labels();
  }

  Mark mark() {
    define({emit::SymbolKind::position, mark_count_});
    is_at_mark_ = true;
    return mark_count_++;
  }
  void start_block(BlockId block) {
    if (const u8 align_log2 = function_.blocks[block].align_log2) {
      append(text_, '\t', file_format_.align_directive, '\t', align_log2, '\n');
      is_at_mark_ = false;
    }
    define_labels(block);
    if (block != function_.entry() || !function_.labels.empty()) define({emit::SymbolKind::block, block.index});
  }
  void mark_block(BlockId block) { block_marks_[block] = mark(); }
  void add(Span<const Inst> code) {
    for (const Inst& inst : code) function_.target.encoder.print(function_, inst, *this, text_);
    is_at_mark_ &= code.empty();
  }
  void add_branch(const Inst& branch, BlockId) {
    if (!branch_printer_) return add({&branch, 1});
    branch_printer_->print_branch(function_, branch, branch_sizes_[branch_count_++], *this, text_);
    is_at_mark_ = false;
  }
  u8 add_entry_code(const EntryCode& entry) {
    entry.print(function_, text_);
    is_at_mark_ = false;
    return 0;
  }
  void start_frame(bool has_exception_table) {
    if (!has_directives_) return;
    emit::print_frame_start(text_, id_, has_exception_table ? module_[id_].personality : ir::GlobalId());
  }
  void add_rule(emit::FrameRule rule) {
    if (has_directives_) return emit::print_frame_rule(text_, rule);
    rule.position = is_at_mark_ ? mark_count_ - 1 : mark();
    rules_.push_back(rule);
  }
  void end_frame() {
    if (has_directives_) emit::print_frame_end(text_);
  }

  void settle() {}
  void finish(Arena& output, emit::Fragment& fragment) {
    fragment.code = {output.copy(Span(reinterpret_cast<u8*>(text_.data()), text_.size())),
                     output.copy(Span(references_))};
  }
  emit::Position position(Mark mark) const { return mark; }
  emit::Position position(BlockId block) const { return block_marks_[block]; }
  void describe_frame(emit::Data& out, emit::Position end, bool has_exception_table) {
    if (!has_directives_) emit::describe_frame(out, rules_, end, has_exception_table);
  }

  void start_index_entry() { text_ += "\t.fnstart\n"; }
  void add_index_entry(const Vec<emit::FrameRule>* rules, const emit::Data& exception_table, Arena&, emit::Fragment&) {
    rules ? emit::print_index_entry(text_, function_.arena(), *rules) : append(text_, "\t.cantunwind\n");
    if (exception_table.size()) emit::print_handler_data(text_, function_.source, exception_table);
    text_ += "\t.fnend\n";
  }

 private:
  void append_name(std::string& out, emit::Symbol symbol) const override { append_reference(out, symbol, 0); }
  void append_reference(std::string& out, emit::Symbol symbol, u32 relocation) const override {
    if (symbol.kind == emit::SymbolKind::label)
      symbol = {emit::SymbolKind::block, block_of(function_, function_.labels[symbol.index]).index};
    if (file_format_.lists_references && (relocation || symbol.kind != emit::SymbolKind::block))
      references_.push_back({0, relocation, symbol, 0});
    file_format_.append_operand(out, format_, function_.source, symbol, relocation);
  }
  char own_address() const override { return file_format_.own_address; }

  void define(emit::Symbol symbol) {
    file_format_.append_operand(text_, format_, function_.source, symbol, 0);
    text_ += ":\n";
  }

  static bool is_earlier(const ir::Label& left, const ir::Label& right) {
    return std::pair(left.block.index, left.global.index) < std::pair(right.block.index, right.global.index);
  }

  void list_labels() {
    for (const ir::Label& label : function_.labels)
      if (label.global) labels_.push_back({block_of(function_, label), label.global});
    std::sort(labels_.begin(), labels_.end(), is_earlier);
  }

  void define_labels(BlockId block) {
    auto label = std::lower_bound(labels_.begin(), labels_.end(), ir::Label{block, ir::GlobalId(0)}, is_earlier);
    for (; label != labels_.end() && label->block == block; ++label)
      define({emit::SymbolKind::global, label->global.index});
  }

  const Function& function_;
  const emit::Format& format_;
  const ir::Module& module_ = function_.source.module();
  const ir::GlobalId id_ = function_.source.id();
  const emit::FileFormat& file_format_ = *format_.machine.file_format;
  const bool has_directives_ = format_.machine.has_frame_directives;
  std::string text_;
  bool is_at_mark_ = false;                        // Nothing that takes room has followed the last.
  Vec<emit::FrameRule> rules_{function_.arena()};  // Those that no directive has stated.
  mutable Vec<Fixup> references_{function_.arena()};
  Vec<ir::Label> labels_{function_.arena()};  // Those that initialisers refer to, sorted by block.
  const BranchPrinter* branch_printer_ = function_.target.encoder.branch_printer();
  const Vec<u32> branch_sizes_ =
      branch_printer_ ? size_branches(function_, *branch_printer_) : Vec<u32>(function_.arena());
  u32 branch_count_ = 0;
  Mark mark_count_ = 0;
  IdVec<BlockId, Mark> block_marks_{function_.arena(), function_.block_count()};
};

}  // namespace lathe::machine
