// Chains of shifts, rotations and masks by constants, each of which is one rotation and one mask.
//
// The instructions number bits from the most significant. Those on words clear the upper half of the register,
// unless their mask wraps around.
#include "target/ppc64/select_scalar.h"

namespace lathe::ppc64 {
namespace {

using ir::Op;

constexpr u32 max_depth = 3;

// rotl(source, rotation) & mask, in 32 bits or in 64.
struct Field {
  Value source;
  u32 rotation;
  u64 mask;
  u32 width;

  u64 rotate(u64 bits, u32 count) const {
    return width == 64 ? std::rotl(bits, static_cast<i32>(count))
                       : std::rotl(static_cast<u32>(bits), static_cast<i32>(count));
  }
};

bool is_run(u64 mask) { return mask != 0 && ((mask + (mask & -mask)) & mask) == 0; }
u32 first_of_word(u64 mask) { return std::countl_zero(static_cast<u32>(mask)); }
u32 last_of_word(u64 mask) { return 31 - std::countr_zero(mask); }

// Moves the field's source down to that instruction's operand.
bool absorb(const Selector& s, Field& field) {
  const ir::Inst& inst = s[field.source];
  const u32 bits = inst.type().bits();
  auto step = [&](u32 rotation, u64 mask) {
    field.mask &= field.rotate(mask & low_mask(bits), field.rotation);
    field.rotation = (field.rotation + rotation) % field.width;
    field.source = inst[0];
    return true;
  };
  if (inst.op() == Op::zext) {
    const u32 from = s.type(inst[0]).bits();
    return from > 1 && !s.can_sink(inst[0]) && step(0, low_mask(from));
  }
  const bool is_shift = inst.op() == Op::shl || inst.op() == Op::lshr;
  const bool is_rotation = (inst.op() == Op::rotl || inst.op() == Op::rotr) && bits == field.width;
  if ((inst.op() != Op::bit_and && !is_shift && !is_rotation) || s.op(inst[1]) != Op::constant) return false;
  const u64 number = s[inst[1]].bits();
  const u32 count = number % bits;
  switch (inst.op()) {
    case Op::bit_and: return step(0, number);
    case Op::shl: return step(count, ~u64{0} << count);
    case Op::lshr: return step(field.width - count, low_mask(bits) >> count);
    default: return step(inst.op() == Op::rotl ? count : field.width - count, ~u64{0});
  }
}

// The deepest reading of `value` that `accepts` takes.
template <typename Test>
std::optional<Field> match(const Selector& s, Value value, Test accepts) {
  const u32 width = s.type(value).bits() == 64 ? 64 : 32;
  Field field{value, 0, low_mask(width), width};
  std::optional<Field> best;
  for (u32 depth = 0; depth < max_depth && (depth == 0 || s.can_fold(field.source)) && absorb(s, field); ++depth)
    if (accepts(field)) best = field;
  return best;
}

bool fits_word_form(const Field& field) {
  return is_run(field.mask) && fits_unsigned(field.mask | field.rotate(field.mask, field.width - field.rotation), 32);
}

bool starts_at_rotation(const Field& field) {
  return field.width == 64 && is_run(field.mask) && static_cast<u32>(std::countr_zero(field.mask)) == field.rotation;
}

bool fits_immediate(const Field& field) {
  return field.rotation == 0 && (fits_unsigned(field.mask, 16) || (field.mask & ~u64{0xffff0000}) == 0);
}

bool fits_one_instruction(const Field& field) {
  if (fits_word_form(field) || starts_at_rotation(field) || fits_immediate(field)) return true;
  return field.width == 64 && is_run(field.mask) && (field.mask & 1 || field.mask >> 63);
}

void emit_field(Selector& s, Operand result, const Field& field, bool records) {
  const auto [source, rotation, mask, width] = field;
  if (fits_word_form(field))
    return s.emit(records ? RLWINM_DOT : RLWINM, result, source, rotation % 32, first_of_word(mask),
                  last_of_word(mask));
  if (is_run(mask) && width == 64) {
    if (mask & 1) return s.emit(records ? RLDICL_DOT : RLDICL, result, source, rotation, std::countl_zero(mask));
    if (mask >> 63) return s.emit(records ? RLDICR_DOT : RLDICR, result, source, rotation, 63 - std::countr_zero(mask));
    if (starts_at_rotation(field))
      return s.emit(records ? RLDIC_DOT : RLDIC, result, source, rotation, std::countl_zero(mask));
  }
  mask >> 16 ? s.emit(ANDIS_DOT, result, source, mask >> 16) : s.emit(ANDI_DOT, result, source, mask);
}

// An `and` with a constant that no single field has.
void select_mask(Selector& s, Value x, Value number) {
  const u64 mask = s[number].bits();
  const u32 bits = s.type(x).bits();
  if (const u64 hole = ~mask & low_mask(32); bits == 32 && is_run(hole))
    return s.produce(RLWINM, x, 0, last_of_word(hole) + 1, first_of_word(hole) - 1);
  if (bits == 64 && (is_run(mask) || is_run(~mask))) {
    const u32 start = is_run(mask) ? std::countr_zero(mask) : 64 - std::countl_one(mask);
    return s.produce(RLDICL, s.compute(gpr, RLDICL, x, 64 - start, 64 - std::popcount(mask)), start, 0);
  }
  s.produce(AND, x, number);
}

}  // namespace

void select_field(Selector& s) {
  const Value value = s.current();
  if (const auto field = match(s, value, fits_one_instruction)) return emit_field(s, s.define(value), *field, false);
  select_mask(s, s[value][0], s[value][1]);
}

bool select_insertion(Selector& s) {
  const ir::Inst& inst = s[s.current()];
  for (const u32 index : {1, 0}) {
    const Value rest = inst[1 - index];
    if (!s.can_fold(inst[index]) || s.op(inst[index]) == Op::zext || s.op(rest) == Op::constant) continue;
    const auto field = match(s, inst[index], [&](const Field& found) {
      return (fits_word_form(found) || starts_at_rotation(found)) && !(found.mask & possible_bits(s, rest));
    });
    if (!field) continue;
    if (fits_word_form(*field))
      s.produce(RLWIMI, rest, field->source, field->rotation % 32, first_of_word(field->mask),
                last_of_word(field->mask));
    else
      s.produce(RLDIMI, rest, field->source, field->rotation, std::countl_zero(field->mask));
    return true;
  }
  return false;
}

bool test_field(Selector& s, Value value) {
  const auto field = match(s, value, fits_one_instruction);
  if (field) emit_field(s, Operand::define(s.new_vreg(gpr)), *field, true);
  return field.has_value();
}

VReg shift_left(Selector& s, VReg number, u32 count) { return s.compute(gpr, RLDICR, number, count, 63 - count); }
VReg shift_right(Selector& s, VReg number, u32 count) { return s.compute(gpr, RLDICL, number, 64 - count, count); }

VReg swap_bytes(Selector& s, ir::Type type, VReg number) {
  if (type.bits() == 16) return s.compute(gpr, RLWIMI, s.compute(gpr, RLWINM, number, 24, 24, 31), number, 8, 16, 23);
  if (type.bits() == 64) {
    const VReg low = swap_bytes(s, ir::types::i32, shift_right(s, number, 32));
    return s.compute(gpr, RLDIMI, low, swap_bytes(s, ir::types::i32, number), 32, 0);
  }
  const VReg rotated = s.compute(gpr, RLWINM, number, 8, 0, 31);
  return s.compute(gpr, RLWIMI, s.compute(gpr, RLWIMI, rotated, number, 24, 0, 7), number, 24, 16, 23);
}

}  // namespace lathe::ppc64
