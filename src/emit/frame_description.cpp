#include "emit/frame_description.h"

#include "emit/names.h"
#include "support/error.h"

namespace lathe::emit {
namespace {

// DW_CFA_*. The last three hold a small operand in their low six bits.
enum CallFrameOpcode : u8 {
  advance_1 = 0x02,
  advance_2 = 0x03,
  advance_4 = 0x04,
  restore_extended = 0x06,
  remember_state = 0x0a,
  restore_state = 0x0b,
  define_cfa = 0x0c,
  define_cfa_register = 0x0d,
  define_cfa_offset = 0x0e,
  offset_extended_signed = 0x11,
  advance = 0x40,
  offset = 0x80,
  restore = 0xc0,
};
constexpr u32 small_operand_limit = 64;
constexpr u32 length_size = 4;

void encode_advance(Data& out, Position from, Position to) {
  if (from == to) return;
  if (out.format.is_assembly) {
    out.byte(advance_4);
    return out.field(instruction_distance, 4, {SymbolKind::position, to}, from);
  }
  const u32 delta = (to - from) / out.format.machine.code_alignment;
  const bool is_compact = out.format.machine.has_frame_directives;  // If not, the object is to match the assembly.
  if (is_compact && delta < small_operand_limit) return out.byte(advance | delta);
  const u32 size = !is_compact || delta > 0xffff ? 4 : delta > 0xff ? 2 : 1;
  out.byte(size == 1 ? advance_1 : size == 2 ? advance_2 : advance_4);
  out.integer(delta, size);
}

void encode_rule(Data& out, const FrameRule& rule) {
  const auto encode = [&](u8 opcode, u64 operand) {
    out.byte(opcode);
    out.uleb(operand);
  };
  using Kind = FrameRule::Kind;
  switch (rule.kind) {
    case Kind::define_cfa: encode(define_cfa, rule.reg); return out.uleb(rule.offset);
    case Kind::cfa_offset: return encode(define_cfa_offset, rule.offset);
    case Kind::cfa_register: return encode(define_cfa_register, rule.reg);
    case Kind::saved_at: {
      const i64 steps = rule.offset / out.format.machine.data_alignment;
      if (rule.reg < small_operand_limit && steps >= 0) return encode(offset | rule.reg, steps);
      encode(offset_extended_signed, rule.reg);
      return out.sleb(steps);
    }
    case Kind::restored:
      return rule.reg < small_operand_limit ? out.byte(restore | rule.reg) : encode(restore_extended, rule.reg);
    case Kind::remember_state: return out.byte(remember_state);
    case Kind::restore_state: return out.byte(restore_state);
  }
}

void add_pointer(Data& out, Symbol symbol) {
  out.field(out.format.machine.has_only_absolute_fields ? absolute : relative, 4, symbol);
}

void add_augmentation(Data& out, ir::GlobalId personality) {
  const bool is_absolute = out.format.machine.has_only_absolute_fields;
  const u8 encoding = is_absolute ? pointer_encoding::address : pointer_encoding::relative32;
  out.uleb(personality ? 7 : 1);  // The size of what the letters after `z` ask for.
  if (personality) {
    out.byte(is_absolute ? encoding : pointer_encoding::indirect_relative32);
    add_pointer(out, {is_absolute ? SymbolKind::global : SymbolKind::indirect, personality.index});
    out.byte(encoding);  // Of exception tables.
  }
  out.byte(encoding);  // Of code.
}

// The padding is DW_CFA_nop.
void finish_entry(Data& out) {
  out.align(length_size);
  out.patch(0, out.size() - length_size, length_size);
}

}  // namespace

Chunk make_common_entry(Arena& arena, const Format& format, ir::GlobalId personality) {
  const Machine& machine = format.machine;
  Data out(arena, format);
  out.integer(0, length_size);
  const bool is_loaded = !machine.has_unwind_index;
  out.integer(is_loaded ? 0 : ~0U, 4);  // Tells it from a description.
  out.byte(1);                          // The version.
  out.string(personality ? "zPLR" : is_loaded ? "zR" : "");
  out.uleb(machine.code_alignment);
  out.sleb(machine.data_alignment);
  out.byte(machine.return_address);
  if (is_loaded) add_augmentation(out, personality);
  encode_rule(out, {FrameRule::Kind::define_cfa, machine.stack_pointer, 0, machine.call_pushes});
  if (machine.call_pushes)
    encode_rule(out, {FrameRule::Kind::saved_at, machine.return_address, 0, -machine.call_pushes});
  finish_entry(out);
  return out.chunk();
}

void describe_frame(Data& out, Span<const FrameRule> rules, Position end, bool has_exception_table) {
  out.integer(0, length_size);
  if (out.format.machine.has_unwind_index) {
    out.field(absolute, 4, {SymbolKind::section, 0});  // The start of .debug_frame, once there is one.
    out.address({SymbolKind::position, 0});
    out.integer(end, out.format.machine.pointer_size);
  } else {
    out.integer(0, 4);  // See link_to_common_entry.
    add_pointer(out, {SymbolKind::position, 0});
    out.code_distance(0, end, 4);
    out.uleb(has_exception_table ? 4 : 0);
    if (has_exception_table) add_pointer(out, {SymbolKind::exception_table, 0});
  }
  Position position = 0;
  for (const FrameRule& rule : rules) {
    encode_advance(out, position, rule.position);
    position = rule.position;
    encode_rule(out, rule);
  }
  finish_entry(out);
}

void link_to_common_entry(const Chunk& description, u64 distance, const Format& format) {
  store_integer(&description.bytes[length_size], distance + length_size, 4, format.machine.is_big_endian);
}

void print_frame_start(std::string& out, ir::GlobalId function, ir::GlobalId personality) {
  out += "\t.cfi_startproc\n";
  if (!personality) return;
  append(out, "\t.cfi_personality ", pointer_encoding::indirect_relative32, ", ");
  append_label(out, function, {SymbolKind::indirect, personality.index});
  append(out, "\n\t.cfi_lsda ", pointer_encoding::relative32, ", ");
  append_label(out, function, {SymbolKind::exception_table, 0});
  out += '\n';
}

void print_frame_rule(std::string& out, const FrameRule& rule) {
  using Kind = FrameRule::Kind;
  switch (rule.kind) {
    case Kind::define_cfa: return append(out, "\t.cfi_def_cfa ", rule.reg, ", ", rule.offset, '\n');
    case Kind::cfa_offset: return append(out, "\t.cfi_def_cfa_offset ", rule.offset, '\n');
    case Kind::cfa_register: return append(out, "\t.cfi_def_cfa_register ", rule.reg, '\n');
    case Kind::saved_at: return append(out, "\t.cfi_offset ", rule.reg, ", ", rule.offset, '\n');
    case Kind::restored: return append(out, "\t.cfi_restore ", rule.reg, '\n');
    case Kind::remember_state: return append(out, "\t.cfi_remember_state\n");
    case Kind::restore_state: return append(out, "\t.cfi_restore_state\n");
  }
}

void print_frame_end(std::string& out) { out += "\t.cfi_endproc\n"; }

}  // namespace lathe::emit
