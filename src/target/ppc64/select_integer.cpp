// The extractors, guards and functions that select_integer.rules calls.
#include "target/ppc64/select_scalar.h"

namespace lathe::ppc64 {
namespace {

using ir::Op;
using machine::Opcode;

bool has_constant(const Selector& s, Value value) { return s.op(s[value][1]) == Op::constant; }

bool is_extended_already(Selector& s, Value zext) {
  const Value narrow = s[zext][0];
  return (s[zext].flags() & ir::flag::non_negative) && s.type(narrow) != ir::types::i1 &&
         known_extension(s, narrow) == with_sign;
}

std::optional<i64> number(const Selector& s, Value value) {
  if (s.op(value) != Op::constant) return {};
  return s[value].signed_bits();
}

std::optional<u32> low_word(const Selector& s, Value value) {
  if (s.op(value) != Op::constant || !fits_unsigned(s[value].bits(), 32)) return {};
  return static_cast<u32>(s[value].bits());
}

std::optional<u32> power_of_two(const Selector& s, Value value) {
  if (s.op(value) != Op::constant || !std::has_single_bit(s[value].bits())) return {};
  return floor_log2(s[value].bits());
}

std::optional<Operand> slot(const Selector& s, Value value) {
  if (s.op(value) != Op::stack_slot) return {};
  return Operand::slot(ir::SlotId(s[value].payload()));
}

void same_as(Selector& s, VReg result) { s.alias(s.current(), result); }
void slot_plus(Selector& s, Operand slot, i32 offset) { same_as(s, s.recipe(gpr, ADDI, slot, offset)); }

// A shift reads at most seven bits of its count, so the count needs no extension.
VReg count(Selector& s, Value value) {
  const bool is_extension = s.op(value) == Op::zext && s.type(s[value][0]) != ir::types::i1;
  return s.vreg(is_extension && s.can_fold(value) ? s[value][0] : value);
}

// For the current remainder.
VReg quotient(Selector& s, Op division, Opcode opcode) {
  if (const Value twin = s.find_twin(s.current(), division)) return s.vreg(twin);
  return s.compute(gpr, opcode, s[s.current()][0], s[s.current()][1]);
}

void combine_halves(Selector& s, Opcode low, Opcode high, Value x, u32 bits) {
  const VReg upper = bits >> 16 ? s.compute(gpr, high, x, bits >> 16) : s.vreg(x);
  same_as(s, bits & 0xffff ? s.compute(gpr, low, upper, bits & 0xffff) : upper);
}

#include "target/ppc64/select_integer.rules.inc"

}  // namespace

bool select_integer(Selector& s, Value value) {
  return (s.op(value) == Op::bit_or && select_insertion(s)) || select_integer_rules(s, value);
}

}  // namespace lathe::ppc64
