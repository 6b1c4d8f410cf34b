// One walk over the blocks serves both kinds of output, and makes the tables that refer to the code.
//
// Needs: only instructions that have an encoding, and `generic::unwind`.

#include "machine/write.h"

#include <algorithm>

#include "emit/exception_table.h"
#include "machine/byte_code.h"
#include "machine/text_code.h"

namespace lathe::machine {
namespace {

using emit::Position;

template <typename Code>
class Writer {
 public:
  Writer(const Function& function, const emit::Format& format, Arena& output)
      : function_(function), format_(format), output_(output), code_(function, format) {}

  CodeMap write(emit::Fragment& fragment) {
    const ir::FunctionAttributes& attributes = source_.attributes();
    has_landing_pads_ =
        !source_.tables().landing_pads.empty() &&
        std::ranges::any_of(function_.order, [&](BlockId block) { return !!blocks_[block].unwinds_to; });
    if (has_landing_pads_ && !source_.global().personality) fail("a function with a landing pad has no personality");
    may_unwind_ =
        has_landing_pads_ || attributes.has(ir::attribute::unwind_table) || !attributes.has(ir::attribute::no_unwind);
    has_frame_description_ = !function_.target.traceback && (has_locations_ || (may_unwind_ && !has_index_));

    if (has_index_) code_.start_index_entry();
    if (has_frame_description_) code_.start_frame(has_landing_pads_ && !has_index_);
    if (has_locations_) rows_.push_back({0, {}});
    if (const EntryCode* entry = function_.target.entry_code) fragment.symbol_flags = code_.add_entry_code(*entry);
    for (const BlockId block : function_.order) write_block(block);
    const Mark end = code_.mark();
    if (has_open_calls_) sites_.push_back({end_of_last_site(), end});
    if (has_frame_description_) code_.end_frame();

    fragment.function = source_.id();
    fragment.align_log2 = std::max(block_align_log2_, own_align_log2());
    fragment.mode = function_.target.mode;
    code_.settle();
    fragment.end = code_.position(end);
    add_tables(fragment);
    add_unwind_tables(fragment);
    code_.finish(output_, fragment);
    return has_locations_ ? make_code_map() : CodeMap();
  }

 private:
  u8 own_align_log2() const {
    const ir::Global& global = source_.global();
    const u8 stated = floor_log2(global.alignment | 1);
    // Functions in a named section may be meant to stand at fixed intervals.
    const bool is_exact = global.alignment && !global.section.empty();
    if (is_exact || global.attributes->has(ir::attribute::optimize_size))
      return std::max<u8>(stated, floor_log2(format_.machine.code_alignment));
    return std::max(stated, function_.target.function_align_log2);
  }

  // Runs of plain instructions go to the Code together.
  void write_block(BlockId block) {
    const Span<const Inst> code = function_.code(block);
    block_align_log2_ = std::max(block_align_log2_, blocks_[block].align_log2);
    code_.start_block(block);
    if (has_locations_ || blocks_[block].is_landing_pad || !function_.jump_tables.empty()) code_.mark_block(block);

    const Inst* run = code.data();
    const auto end_run = [&](const Inst* end) {
      if (end != run) code_.add({run, end});
      run = end;
    };
    const Inst* invoke = blocks_[block].unwinds_to ? &last_call(code) : nullptr;
    for (const Inst& inst : code) {
      if (inst.opcode < generic::first_target) {
        end_run(&inst);
        ++run;
        write_generic(inst);
        continue;
      }
      if (has_locations_ && inst.location != rows_.back().location) {
        end_run(&inst);
        rows_.push_back({code_.mark(), inst.location});
      }
      const InstInfo& info = function_.info(inst);
      if (!info.has(InstInfo::terminator | InstInfo::call | InstInfo::variadic | InstInfo::relaxed)) continue;
      if (const BlockId target = direct_target(function_, inst, info)) {
        end_run(&inst);
        ++run;
        code_.add_branch(inst, target);
      } else if (&inst == invoke) {
        end_run(&inst);
        ++run;
        write_invoke(inst, blocks_[block]);
      } else if (has_landing_pads_ && !info.has(InstInfo::returns | InstInfo::indirect_jump)) {
        has_open_calls_ = true;
      }
    }
    end_run(code.data() + code.size());
  }

  const Inst& last_call(Span<const Inst> code) const {
    for (auto inst = code.rbegin(); inst != code.rend(); ++inst)
      if (function_.info(*inst).has(InstInfo::call)) return *inst;
    internal_error("a block that unwinds has no call");
  }

  void write_generic(const Inst& inst) {
    if (inst.opcode == generic::nop || inst.opcode == generic::entry || inst.opcode == generic::undef) return;
    if (inst.opcode != generic::unwind) internal_error(function_.info(inst).name, " has no encoding");
    if (has_frame_description_) code_.add_rule(rule_of(inst));
  }

  emit::FrameRule rule_of(const Inst& inst) const {
    const UnwindStep& step = function_.unwind_steps[function_.operands(inst)[0].value];
    const u16 reg = step.reg == no_reg                       ? 0
                    : step.reg == UnwindStep::return_address ? format_.machine.return_address
                                                             : function_.target.registers.dwarf_numbers[step.reg];
    static_assert(u8(UnwindStep::Kind::restore_state) == u8(emit::FrameRule::Kind::restore_state));
    return {static_cast<emit::FrameRule::Kind>(step.kind), reg, 0, step.offset};
  }

  // The rules that lead to the whole frame: those before the first call or, with none, up to the last that saves a
  // register or deepens the stack.
  Vec<emit::FrameRule> rules_of_body() const {
    using Kind = emit::FrameRule::Kind;
    Vec<emit::FrameRule> rules(arena_);
    u32 needed = 0;
    i64 deepest = 0;
    for (const BlockId block : function_.order) {
      for (const Inst& inst : function_.code(block)) {
        if (function_.info(inst).has(InstInfo::call) && !function_.info(inst).has(InstInfo::returns)) return rules;
        if (inst.opcode != generic::unwind) continue;
        const emit::FrameRule rule = rule_of(inst);
        rules.push_back(rule);
        const bool is_of_cfa = rule.kind == Kind::define_cfa || rule.kind == Kind::cfa_register;
        const bool leaves_stack_pointer = is_of_cfa && rule.reg != format_.machine.stack_pointer;
        if (rule.kind == Kind::saved_at || leaves_stack_pointer || rule.offset > deepest) needed = rules.size();
        deepest = std::max(deepest, rule.offset);
      }
    }
    rules.truncate(needed);
    return rules;
  }

  Mark end_of_last_site() const { return sites_.empty() ? 0 : sites_.back().end; }

  void write_invoke(const Inst& call, const Block& block) {
    const bool extends_last = !has_open_calls_ && !sites_.empty() && sites_.back().pad == block.unwinds_to &&
                              sites_.back().clauses == block.landing_pad;
    if (!extends_last) {
      const Mark start = code_.mark();
      if (has_open_calls_) sites_.push_back({end_of_last_site(), start});
      sites_.push_back({start, start, block.unwinds_to, block.landing_pad});
    }
    code_.add({&call, 1});
    sites_.back().end = code_.mark();
    has_open_calls_ = false;
  }

  // Copies one of the function's tables to the output.
  template <typename Entries, typename Convert>
  auto convert_all(const Entries& entries, Convert convert) {
    using Entry = decltype(convert(*entries.begin()));
    const Span<Entry> converted(output_.allocate<Entry>(entries.size()), entries.size());
    std::transform(entries.begin(), entries.end(), converted.begin(), convert);
    return Span<const Entry>(converted);
  }

  void add_tables(emit::Fragment& fragment) {
    // Inline assembly may have made a name in the function's arena.
    fragment.externals =
        convert_all(source_.tables().externals, [&](std::string_view name) { return output_.copy(name); });
    fragment.constants = convert_all(function_.constants, [&](const PoolConstant& constant) {
      return emit::PoolConstant{output_.copy(constant.bytes), constant.alignment};
    });
    if (!function_.target.encoder.inline_data()) {
      fragment.jump_tables = convert_all(function_.jump_tables, [&](Span<BlockId> targets) {
        return convert_all(targets, [&](BlockId target) { return code_.position(target); });
      });
    }
    fragment.compact_tables = convert_all(function_.compact_tables, [&](const CompactTable& table) {
      return emit::CompactTable{table.entry_size, table.base ? code_.position(table.base) : 0};
    });
    Vec<emit::LabelDefinition> labels(output_);
    for (const ir::Label& label : function_.labels)
      if (label.global) labels.push_back({label.global, code_.position(block_of(function_, label))});
    fragment.labels = labels;
  }

  void add_unwind_tables(emit::Fragment& fragment) {
    if (const Traceback* traceback = function_.target.traceback; traceback || has_frame_description_) {
      emit::Data description(arena_, format_);
      traceback ? traceback->describe(function_, fragment.end, has_landing_pads_, description)
                : code_.describe_frame(description, fragment.end, has_landing_pads_ && !has_index_);
      fragment.frame_description = description.copy_to(output_);
    }
    emit::Data table(arena_, format_);
    if (has_landing_pads_) make_exception_table(table);
    if (has_index_) {
      const Vec<emit::FrameRule> rules = may_unwind_ ? rules_of_body() : Vec<emit::FrameRule>(arena_);
      code_.add_index_entry(may_unwind_ ? &rules : nullptr, table, output_, fragment);
    } else if (has_landing_pads_) {
      fragment.exception_table = table.copy_to(output_);
    }
  }

  void make_exception_table(emit::Data& table) {
    Vec<emit::CallSite> sites(arena_);
    for (const Site& site : sites_)
      sites.push_back({code_.position(site.start), code_.position(site.end), site.pad ? code_.position(site.pad) : 0,
                       site.clauses});
    emit::make_exception_table(table, source_, sites);
  }

  CodeMap make_code_map() {
    for (emit::Row& row : rows_) row.position = code_.position(row.position);
    const bool first_is_empty = rows_.size() > 1 && rows_[1].position == 0;
    IdVec<BlockId, Position> block_starts(arena_, function_.block_count());
    for (const BlockId block : function_.order) block_starts[block] = code_.position(block);
    return {Span(rows_).subspan(first_is_empty), block_starts};
  }

  struct Site {
    Mark start;
    Mark end;
    BlockId pad;
    u32 clauses = 0;
  };

  const Function& function_;
  const emit::Format& format_;
  Arena& output_;
  Arena& arena_ = function_.arena();
  const ir::Function& source_ = function_.source;
  const IdVec<BlockId, Block>& blocks_ = function_.blocks;
  const bool has_locations_ = bool{source_.tables().subprogram};
  const bool has_index_ = format_.machine.has_unwind_index;
  Code code_;
  bool may_unwind_ = false;
  bool has_landing_pads_ = false;
  bool has_frame_description_ = false;
  bool has_open_calls_ = false;  // Since the last site, that unwind into the caller.
  u8 block_align_log2_ = 0;
  Vec<Site> sites_{arena_};
  Vec<emit::Row> rows_{arena_};  // With marks for positions.
};

}  // namespace

CodeMap write_function(const Function& function, const emit::Format& format, Arena& output, emit::Fragment& fragment) {
  if (format.is_assembly) return Writer<TextCode>(function, format, output).write(fragment);
  return Writer<ByteCode>(function, format, output).write(fragment);
}

}  // namespace lathe::machine
