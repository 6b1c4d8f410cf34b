// A function's Code as bytes and fixups. See code.h.
#pragma once

#include "emit/frame_description.h"
#include "emit/unwind_index.h"
#include "machine/code.h"
#include "machine/relax.h"
#include "machine/target.h"

namespace lathe::machine {

class ByteCode {
 public:
  ByteCode(const Function& function, const emit::Format&) : function_(function) {
    constexpr u32 typical_instruction_size = 5;
    bytes_.reserve(function.source.insts.size() * typical_instruction_size);
    mark();
  }

  Mark mark() {
    marks_.push_back(relaxer_.place_at(bytes_.size()));
    return marks_.size() - 1;
  }
  void start_block(BlockId block) { relaxer_.start_block(block, bytes_.size()); }
  void mark_block(BlockId) {}
  void add(Span<const Inst> code) { encoder_.encode(function_, code, bytes_, fixups_); }
  void add_branch(const Inst& branch, BlockId target) { relaxer_.add_branch(branch, target, bytes_.size()); }
  u8 add_entry_code(const EntryCode& entry) { return entry.encode(function_, bytes_, fixups_); }
  void start_frame(bool) {}
  void add_rule(emit::FrameRule rule) {
    rule.position = mark();
    rules_.push_back(rule);
  }
  void end_frame() {}

  void settle() { relaxer_.relax(); }
  void finish(Arena& output, emit::Fragment& fragment) {
    const u32 size = relaxer_.position(relaxer_.place_at(bytes_.size()));
    const emit::Chunk code{{output.allocate<u8>(size), size}, output.copy(Span(fixups_))};
    relaxer_.fill(bytes_, code.fixups, code.bytes);
    if (const InlineData* inline_data = encoder_.inline_data()) {
      Vec<Slice> data(function_.arena());
      inline_data->complete(function_, relaxer_, code.bytes, code.fixups, data);
      fragment.inline_data = output.copy(Span(data));
    }
    for (Fixup& fixup : code.fixups) {
      emit::Symbol& symbol = fixup.symbol;
      if (symbol.kind == emit::SymbolKind::label)
        symbol = {emit::SymbolKind::block, block_of(function_, function_.labels[symbol.index]).index};
      if (symbol.kind == emit::SymbolKind::block)
        symbol = {emit::SymbolKind::position, position(BlockId(symbol.index))};
    }
    fragment.code = code;
  }
  emit::Position position(Mark mark) const { return relaxer_.position(marks_[mark]); }
  emit::Position position(BlockId block) const { return relaxer_.position(block); }

  void describe_frame(emit::Data& out, emit::Position end, bool has_exception_table) {
    for (emit::FrameRule& rule : rules_) rule.position = position(rule.position);
    emit::describe_frame(out, rules_, end, has_exception_table);
  }

  void start_index_entry() {}
  // Without rules, the function cannot be unwound. The exception table may be empty.
  void add_index_entry(const Vec<emit::FrameRule>* rules, const emit::Data& exception_table, Arena& output,
                       emit::Fragment& fragment) {
    fragment.unwind_entry = emit::cannot_unwind;
    if (!rules) return;
    emit::Data entry(function_.arena(), exception_table.format);
    const ir::GlobalId personality = exception_table.size() ? function_.source.global().personality : ir::GlobalId();
    fragment.unwind_entry = emit::make_index_entry(entry, function_.arena(), *rules, personality);
    entry.append(exception_table);
    fragment.exception_table = entry.copy_to(output);
  }

 private:
  const Function& function_;
  const Encoder& encoder_ = function_.target.encoder;
  Relaxer relaxer_{function_};
  Vec<u8> bytes_{function_.arena()};
  Vec<Fixup> fixups_{function_.arena()};
  Vec<Relaxer::Place> marks_{function_.arena()};
  Vec<emit::FrameRule> rules_{function_.arena()};
};

}  // namespace lathe::machine
