// Bit fields. A chain of shifts, masks, extensions and truncations that moves one run of bits, either from or to the
// bottom of a register, is a single UBFM or SBFM. With an `or` that fills a hole it is a BFM.

#include <algorithm>
#include <utility>

#include "target/aarch64/selector.h"

namespace lathe::aarch64 {
namespace {

using ir::Op;

// A value in which `count` bits from `position` are those of `source` from `lowest`. Below them are zeros.
struct BitField {
  Value source;
  u32 lowest;
  u32 count;
  u32 position = 0;
  bool is_signed = false;  // Above them are copies of the highest, and else zeros.

  u32 end() const { return position + count; }
  bool is_one_move() const { return lowest == 0 || position == 0; }

  // Keeps the bits from `first` up to `last`. False if there are none.
  bool keep(u32 first, u32 last) {
    if (first >= end() || last <= position) return false;
    const u32 dropped = first > position ? first - position : 0;
    count = std::min(end(), last) - position - dropped;
    lowest += dropped;
    position += dropped;
    return true;
  }
};

bool is_run(u64 mask) { return mask != 0 && (((mask | (mask - 1)) + 1) & mask) == 0; }

bool moves_bits(const Selector& s, const ir::Inst& inst) {
  switch (inst.op()) {
    case Op::zext:
    case Op::trunc: return true;
    case Op::sext: return s.type(inst[0]) == ir::types::i1 || !s.can_sink(inst[0]);
    case Op::shl:
    case Op::lshr:
    case Op::ashr: return s.op(inst[1]) == Op::constant && s[inst[1]].bits() < inst.type().bits();
    case Op::bit_and: return s.op(inst[1]) == Op::constant && is_run(s[inst[1]].bits());
    default: return false;
  }
}

// Makes the field of an instruction's operand that of its result. False if the result is none.
bool apply(const Selector& s, const ir::Inst& inst, BitField& field) {
  const u32 width = inst.type().bits();
  const bool is_full = field.end() == s.type(inst[0]).bits();
  const bool has_copies = field.is_signed && !is_full;
  const u64 operand = ir::info(inst.op()).operands == 2 ? s[inst[1]].bits() : 0;
  switch (inst.op()) {
    case Op::zext: field.is_signed = false; return !has_copies;
    case Op::sext: field.is_signed |= is_full; return true;
    case Op::shl: field.position += operand; [[fallthrough]];
    case Op::trunc: return field.keep(0, width);
    case Op::bit_and: {
      const u32 last = std::bit_width(operand);
      if (std::exchange(field.is_signed, false) && last > field.end()) return false;
      return field.keep(std::countr_zero(operand), last);
    }
    default:
      if ((inst.op() == Op::lshr && has_copies) || !field.keep(operand, width)) return false;
      field.is_signed = inst.op() == Op::ashr && (field.is_signed || is_full);
      field.position -= operand;
      return true;
  }
}

bool needs_wide_form(const BitField& field, u32 width) { return width == 64 || field.lowest + field.count > 32; }

// The longest chain that ends in the value and is one instruction.
std::optional<BitField> find_field(const Selector& s, Value value) {
  constexpr u32 max_length = 4;
  Value chain[max_length];
  u32 length = 0;
  for (Value link = value; length < max_length && moves_bits(s, s[link]); link = s[link][0]) {
    if (length > 0 && !s.can_fold(link)) break;
    chain[length++] = link;
  }
  const u32 width = s.type(value).bits();
  for (; length > 0; --length) {
    const Value source = s[chain[length - 1]][0];
    BitField field{source, 0, s.type(source).bits()};
    bool is_field = true;
    for (u32 i = length; is_field && i-- > 0;) is_field = apply(s, s[chain[i]], field);
    field.is_signed &= field.end() < width;
    // An instruction on 64 bits would fill the upper half of a narrower result.
    if (is_field && field.is_one_move() && !(field.is_signed && width < 64 && needs_wide_form(field, width)))
      return field;
  }
  return {};
}

// Each of these is the same instruction, under the name that an assembler's reader expects.
void emit_field(Selector& s, const BitField& field, u32 width) {
  const auto form = [&](Opcode for_word) { return width == 64 ? x_form(for_word) : for_word; };
  const auto [source, lowest, count, position, is_signed] = field;
  if (position > 0 && field.end() == width) return s.produce(form(LSLWri), source, position);
  if (position > 0) return s.produce(form(is_signed ? SBFIZW : UBFIZW), source, position, count);
  if (lowest > 0 && lowest + count == width) return s.produce(form(is_signed ? ASRWri : LSRWri), source, lowest);
  if (lowest == 0 && count == 32) return s.produce(is_signed ? SXTW : MOVW, source);
  if (lowest == 0 && !is_signed && count < width)
    return s.produce(form(ANDWri), source, *encode_bitmask(low_mask(count), width));
  if (lowest == 0 && (count == 8 || count == 16)) return s.produce(form(count == 8 ? SXTBW : SXTHW), source);
  s.produce(form(is_signed ? SBFXW : UBFXW), source, lowest, count);
}

// Whole bytes of a value that nothing else wants can be loaded by themselves.
bool try_narrow_load(Selector& s, const BitField& field, ir::Type result) {
  const bool is_bytes = field.lowest % field.count == 0 && (field.count == 8 || field.count == 16 || field.count == 32);
  if (!is_bytes || field.position > 0 || field.count == s.type(field.source).bits() || !s.can_sink(field.source))
    return false;
  const ir::Type part = ir::Type::integer(field.count);
  s.produce(field.is_signed ? signed_load_opcode(part, result) : load_opcode(part),
            address(s, s[field.source][0], field.count / 8, static_cast<i32>(field.lowest / 8)));
  return true;
}

// A value with some bits cleared, which an insertion may overwrite instead.
struct Hole {
  Value around;
  u64 mask;
};

std::optional<Hole> find_hole(Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  const u64 all = low_mask(inst.type().bits());
  if (inst.has(ir::OpInfo::leaf) || !s.can_fold(value)) return {};
  if (inst.op() == Op::bit_and && s.op(inst[1]) == Op::constant) return Hole{inst[0], ~s[inst[1]].bits() & all};
  if (inst.op() != Op::zext || significant_bits(s, inst[0]) <= s.type(inst[0]).bits()) return {};
  return Hole{inst[0], all & ~low_mask(s.type(inst[0]).bits())};
}

bool try_insertion(Selector& s, Value kept, Value inserted) {
  const std::optional<Hole> hole = find_hole(s, kept);
  if (!hole || !is_run(hole->mask) || s.op(inserted) == Op::constant) return false;
  const ir::Type type = s.type(kept);
  const u32 position = std::countr_zero(hole->mask);
  const u32 count = std::popcount(hole->mask);
  const BitField whole{inserted, 0, type.bits()};
  const BitField field = s.can_fold(inserted) ? find_field(s, inserted).value_or(whole) : whole;
  if (field.is_signed || field.position != position || field.lowest + count > type.bits()) return false;
  if (field.count != count && (field.lowest > 0 || significant_bits(s, field.source) > std::min(field.count, count)))
    return false;
  s.produce(sized(position > 0 ? BFIW : BFXILW, type), hole->around, field.source, position + field.lowest, count);
  return true;
}

}  // namespace

bool select_field(Selector& s) {
  const Value value = s.current();
  const std::optional<BitField> field = find_field(s, value);
  if (!field) return false;
  const bool stays = field->lowest == 0 && field->position == 0;
  if (stays && significant_bits(s, field->source) + field->is_signed <= field->count) {
    s.alias(value, field->source);
  } else if (!try_narrow_load(s, *field, s.type(value))) {
    emit_field(s, *field, needs_wide_form(*field, s.type(value).bits()) ? 64 : 32);
  }
  return true;
}

// Only for whole words: above a narrower result it would leave what `significant_bits` says is not there.
bool select_insertion(Selector& s) {
  const ir::Inst& inst = s[s.current()];
  return inst.type().bits() >= 32 && (try_insertion(s, inst[0], inst[1]) || try_insertion(s, inst[1], inst[0]));
}

}  // namespace lathe::aarch64
