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

void start_loop(Selector& s, Value trips) { s.emit(MTCTR, trips); }

// Carries. The borrow of `a - b` is `a < b`, and the carry of `a + b` is `a + b < a`.

bool is_borrow(const Selector& s, Value condition) {
  const ir::Inst& test = s[condition];
  return test.op() == Op::icmp && test.predicate() == ir::Predicate::ult && s.type(test[0]) == ir::types::i64;
}

bool is_carry(const Selector& s, Value condition) {
  if (!is_borrow(s, condition)) return false;
  const ir::Inst& sum = s[s[condition][0]];
  return sum.op() == Op::add && (sum[0] == s[condition][1] || sum[1] == s[condition][1]);
}

// The instruction that sets the carry also gives the low word, unless something needs that sooner.
Operand low_word_of(Selector& s, Value value, Value condition) {
  const bool is_ours = value && s.can_fold(condition) && s.try_claim(value, condition);
  return is_ours ? s.define(value) : Operand::define(s.new_vreg(gpr));
}

void set_carry(Selector& s, Value condition) {
  const Value sum = s[condition][0];
  const Operand low = low_word_of(s, sum, condition);
  const std::optional<i32> number = imm(s, s[sum][1]);
  number ? s.emit(ADDIC, low, s[sum][0], *number) : s.emit(ADDC, low, s[sum][0], s[sum][1]);
}

// A subtraction sets the carry if it does not borrow.
void set_borrow(Selector& s, Value condition) {
  const ir::Inst& test = s[condition];
  s.emit(SUBFC, low_word_of(s, s.find_before(s.current(), Op::sub, test[0], test[1]), condition), test[1], test[0]);
}

void add_with_carry(Selector& s, Value x, Value y, Value condition) {
  set_carry(s, condition);
  s.is_constant(y, -1) ? s.produce(ADDME, x) : s.produce(ADDE, x, y);
}

void add_carry(Selector& s, Value x, Value condition) {
  set_carry(s, condition);
  s.produce(ADDZE, x);
}

void subtract_with_borrow(Selector& s, Value x, Value y, Value condition) {
  set_borrow(s, condition);
  s.is_constant(x, 0) ? s.produce(SUBFZE, y) : s.produce(SUBFE, y, x);
}

void subtract_borrow(Selector& s, Value x, Value condition) {
  set_borrow(s, condition);
  s.produce(ADDME, x);
}

#include "target/ppc64/select_integer.rules.inc"

}  // namespace

bool select_integer(Selector& s, Value value) {
  return (s.op(value) == Op::bit_or && select_insertion(s)) || select_integer_rules(s, value);
}

}  // namespace lathe::ppc64
