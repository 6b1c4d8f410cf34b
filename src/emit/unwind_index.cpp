// The call-frame rules are replayed to find where the registers are saved. That frame is then told as the pushes and
// gaps that would build it, which are the assembler's directives, and in reverse are the unwinder's instructions.

#include "emit/unwind_index.h"

#include "emit/names.h"
#include "support/error.h"

namespace lathe::emit {
namespace {

// DWARF's numbers.
constexpr u32 stack_pointer = 13;
constexpr u32 link_register = 14;
constexpr u32 core_count = 16;
constexpr u32 first_double = 256;
constexpr u32 double_count = 32;

constexpr u32 word_size = 4;
constexpr u32 no_relocation = 0;
constexpr u32 relative31 = 42;
constexpr u32 index_section_type = 0x70000001;

struct FrameState {
  u32 base = stack_pointer;  // The frame's address is this register plus `size`.
  i64 size = 0;
  u64 saved = 0;  // The core registers, and then the doubles.
  i32 offsets[core_count + double_count] = {};
};

FrameState replay(Arena& arena, Span<const FrameRule> rules) {
  using Kind = FrameRule::Kind;
  FrameState state;
  Vec<FrameState> remembered(arena);
  for (const FrameRule& rule : rules) {
    const u32 index = rule.reg < first_double ? rule.reg : rule.reg - first_double + core_count;
    assert(index < std::size(state.offsets));
    switch (rule.kind) {
      case Kind::define_cfa: state.base = rule.reg; [[fallthrough]];
      case Kind::cfa_offset: state.size = rule.offset; break;
      case Kind::cfa_register: state.base = rule.reg; break;
      case Kind::saved_at:
        state.saved |= u64{1} << index;
        state.offsets[index] = static_cast<i32>(rule.offset);
        break;
      case Kind::restored: state.saved &= ~(u64{1} << index); break;
      case Kind::remember_state: remembered.push_back(state); break;
      case Kind::restore_state: state = remembered.pop_back(); break;
      default: break;
    }
  }
  return state;
}

struct Step {
  enum Kind : u8 { gap, core, doubles, frame_pointer };

  Kind kind;
  u32 registers = 0;  // A mask, or the frame pointer's number.
  i64 size = 0;       // Of the gap, or how far the frame pointer is above the stack pointer.
};

u32 highest_saved(const FrameState& state) {
  u32 highest = floor_log2(state.saved);
  for (u64 rest = state.saved; rest; rest &= rest - 1)
    if (const u32 index = std::countr_zero(rest); state.offsets[index] > state.offsets[highest]) highest = index;
  return highest;
}

// In the order of a prologue.
Vec<Step> steps_of(Arena& arena, Span<const FrameRule> rules) {
  FrameState state = replay(arena, rules);
  Vec<Step> steps(arena);
  i64 depth = 0;
  for (u32 previous = 0; state.saved;) {
    const u32 index = highest_saved(state);
    const bool is_core = index < core_count;
    const i64 gap = -state.offsets[index] - (is_core ? word_size : 2 * word_size) - depth;
    if (gap) steps.push_back({Step::gap, 0, gap});
    // A push has its registers in order. Doubles must be consecutive, and on one side of d16.
    const bool continues = is_core ? index < previous && previous < core_count
                                   : index + 1 == previous && previous != core_count + double_count / 2;
    if (gap || !continues) steps.push_back({is_core ? Step::core : Step::doubles});
    steps.back().registers |= 1U << (is_core ? index : index - core_count);
    state.saved &= ~(u64{1} << index);
    depth = -state.offsets[index];
    previous = index;
  }
  if (state.base != stack_pointer) {
    steps.push_back({Step::frame_pointer, state.base, depth - state.size});
  } else if (state.size != depth) {
    steps.push_back({Step::gap, 0, state.size - depth});
  }
  return steps;
}

// See "Frame unwinding instructions".
class Instructions {
 public:
  explicit Instructions(Arena& arena) : bytes_(arena) {}

  void undo(const Step& step) {
    switch (step.kind) {
      case Step::gap: return advance(step.size);
      case Step::core: return pop_core(step.registers);
      case Step::doubles: return pop_doubles(std::countr_zero(step.registers), std::popcount(step.registers));
      case Step::frame_pointer: bytes_.push_back(0x90 | step.registers); return advance(-step.size);
    }
  }

  u32 size() const { return bytes_.size(); }
  // The next few, the first in the highest byte, padded with "finish".
  u32 take(u32 count) {
    u32 word = 0;
    for (; count > 0; --count) word = word << 8 | (taken_ < size() ? bytes_[taken_++] : 0xb0);
    return word;
  }

 private:
  void advance(i64 distance) {
    constexpr i64 longest = 0x100;
    if (distance > 2 * longest) {
      bytes_.push_back(0xb2);
      u64 rest = (distance - 0x204) / word_size;
      for (; rest >= 0x80; rest >>= 7) bytes_.push_back(rest | 0x80);
      return bytes_.push_back(rest);
    }
    for (i64 rest = distance < 0 ? -distance : distance; rest > 0; rest -= longest)
      bytes_.push_back((distance < 0 ? 0x40 : 0) | (std::min(rest, longest) / word_size - 1));
  }

  void pop_core(u32 mask) {
    if (mask & 15) bytes_.append({0xb1, static_cast<u8>(mask & 15)});
    const u32 from_r4 = mask >> 4;
    const u32 run = (mask & ~(1U << link_register)) >> 4;
    if (run != 0 && run <= 0xff && std::has_single_bit(run + 1)) {
      bytes_.push_back((run == from_r4 ? 0xa0 : 0xa8) | floor_log2(run));
    } else if (from_r4) {
      bytes_.append({static_cast<u8>(0x80 | from_r4 >> 8), static_cast<u8>(from_r4)});
    }
  }

  void pop_doubles(u32 first, u32 count) {
    if (first == 8) return bytes_.push_back(0xd0 | (count - 1));
    bytes_.append({static_cast<u8>(first < 16 ? 0xc9 : 0xc8), static_cast<u8>(first % 16 << 4 | (count - 1))});
  }

  Vec<u8> bytes_;
  u32 taken_ = 0;
};

void print_registers(std::string& out, std::string_view directive, char letter, u32 mask) {
  append(out, '\t', directive, "\t{");
  for (; mask; mask &= mask - 1) append(out, letter, std::countr_zero(mask), mask & (mask - 1) ? ", " : "}\n");
}

}  // namespace

u32 make_index_entry(Data& table, Arena& arena, Span<const FrameRule> rules, ir::GlobalId personality) {
  Instructions code(arena);
  for (Vec<Step> steps = steps_of(arena, rules); !steps.empty();) code.undo(steps.pop_back());
  if (!personality && code.size() <= 3) return 0x80000000 | code.take(3);

  const u32 in_first_word = personality ? 3 : 2;
  const u32 more_words = (code.size() + word_size - 1 - in_first_word) / word_size;
  if (personality) {
    table.fixups.push_back({0, relative31, {SymbolKind::global, personality.index}, 0});
    table.integer(0, word_size);
  }
  table.integer((personality ? 0 : 0x81000000) | more_words << 8 * in_first_word | code.take(in_first_word), word_size);
  for (u32 i = 0; i < more_words; ++i) table.integer(code.take(word_size), word_size);
  if (!personality) table.integer(0, word_size);  // The end of its list of handlers.
  return 0;
}

void print_index_entry(std::string& out, Arena& arena, Span<const FrameRule> rules) {
  for (const Step& step : steps_of(arena, rules)) {
    switch (step.kind) {
      case Step::gap: append(out, "\t.pad\t#", step.size, '\n'); break;
      case Step::core: print_registers(out, ".save", 'r', step.registers); break;
      case Step::doubles: print_registers(out, ".vsave", 'd', step.registers); break;
      case Step::frame_pointer: append(out, "\t.setfp\tr", step.registers, ", sp, #", step.size, '\n'); break;
    }
  }
}

void print_handler_data(std::string& out, const ir::Function& function, const Data& exception_table) {
  out += "\t.personality\t";
  append_global(out, function.module(), function.global().personality);
  out += "\n\t.handlerdata\n";
  u32 offset = 0;
  const auto print_bytes_up_to = [&](u32 end) {
    for (const u32 start = offset; offset < end; ++offset)
      append(out, offset == start ? "\t.byte\t" : ", ", exception_table.bytes[offset], offset + 1 == end ? "\n" : "");
  };
  for (const Fixup& fixup : exception_table.fixups) {
    print_bytes_up_to(fixup.offset);
    out += "\t.long\t";
    if (fixup.type == type_reference) {
      append_global(out, function.module(), ir::GlobalId(fixup.symbol.index));
      out += "(target2)";
    } else {
      append_label(out, function.id(), fixup.symbol);
      out += '-';
      append_label(out, function.id(), {SymbolKind::position, static_cast<u32>(fixup.addend)});
    }
    out += '\n';
    offset += word_size;
  }
  print_bytes_up_to(exception_table.size());
}

// The linker sorts the parts of the index as it does the sections that they are linked to.
SectionId UnwindIndex::index_for(ir::GlobalId function) {
  const SectionId code = object_[object_.code_of(function)].section;
  if (code.index >= indices_.size()) indices_.resize(code.index + 1);
  if (indices_[code]) return indices_[code];
  Section shape{".ARM.exidx", index_section_type, section_flag::allocate | section_flag::link_order};
  shape.group = object_[code].group;
  shape.link = code;
  if (object_[code].name != ".text" || object_[code].named_after) shape.named_after = Object::symbol_of(function);
  return indices_[code] = object_.add_section(shape);
}

void UnwindIndex::add(const Fragment& fragment, SectionId table, u64 entry) {
  Data words(object_.arena, object_.format);
  // A static link takes the ABI's personality routines from their library only if a relocation names them.
  const bool is_long = fragment.unwind_entry == 0;
  if (fragment.unwind_entry != cannot_unwind && (!is_long || fragment.exception_table.fixups.empty())) {
    SymbolId& routine = routines_[is_long];
    if (!routine) routine = object_.symbol(is_long ? "__aeabi_unwind_cpp_pr1" : "__aeabi_unwind_cpp_pr0");
    words.fixups.push_back({0, no_relocation, numbered(routine), 0});
  }
  words.fixups.push_back({0, relative31, {SymbolKind::position, 0}, 0});
  if (is_long) words.fixups.push_back({word_size, relative31, start_of(table), static_cast<i64>(entry)});
  words.integer(0, word_size);
  words.integer(fragment.unwind_entry, word_size);
  object_.append(index_for(fragment.function), words.chunk(), word_size, fragment.function);
}

}  // namespace lathe::emit
