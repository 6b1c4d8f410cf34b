// Arithmetic on pairs of words: carry chains, long multiplies and comparisons.
//
// The legaliser spells these out one word at a time (legalize/multiword.h). The upper word is selected first, and
// takes over the lower one's sum or product so that one instruction gives both it and the carry.
#include "target/arm/select_scalar.h"

namespace lathe::arm {
namespace {

using ir::Op;
using ir::Predicate;

// The register of an earlier instruction that the current one can compute, or else one that nothing reads.
VReg claim_or_discard(Selector& s, Value twin) { return twin && s.try_claim(twin) ? s.vreg(twin) : s.new_vreg(gpr); }

Value twin_of(const Selector& s, Value value, Op op) { return s.is_in_block(value) ? s.find_twin(value, op) : Value(); }

bool is_high_half_of(const Selector& s, Value high, Value low) {
  return (s.op(high) == Op::umul_high || s.op(high) == Op::smul_high) && s.op(low) == Op::mul && s.can_fold(high) &&
         s[high][0] == s[low][0] && s[high][1] == s[low][1];
}

// `upper + carry`, where the two sums are those of a long product and a pair.
bool try_accumulate(Selector& s, Value upper, Value carry) {
  if (s.op(carry) != Op::uadd_overflow || !s.can_fold(carry)) return false;
  const bool has_addend = s.op(upper) == Op::add && s.can_fold(upper);
  for (const u32 low_side : {0, 1}) {
    for (const u32 high_side : {0, 1}) {
      const Value low = s[carry][low_side];
      const Value high = has_addend ? s[upper][high_side] : upper;
      if (!is_high_half_of(s, high, low)) continue;
      const VReg low_sum = claim_or_discard(s, twin_of(s, carry, Op::add));
      const VReg addend = has_addend ? s.vreg(s[upper][1 - high_side]) : constant(s, 0);
      s.emit(s.op(high) == Op::umul_high ? UMLAL : SMLAL, Operand::define(low_sum), s.define(s.current()), s[low][0],
             s[low][1], s[carry][1 - low_side], addend);
      return true;
    }
  }
  return false;
}

bool is_less(Predicate predicate) {
  using enum Predicate;
  return predicate == ult || predicate == ule || predicate == slt || predicate == sle;
}

}  // namespace

void select_with_carry(Selector& s, Value sum, Value carry) {
  const Op op = s.op(s.current()) == Op::sub ? Op::sub : Op::add;
  if (op == Op::add && try_accumulate(s, sum, carry)) return;
  const Condition condition = set_flags(s, carry);
  if (condition != (op == Op::add ? Condition::hs : Condition::lo))
    return produce_if(s, condition, s.vreg(sum), op == Op::add ? ADDri_IF : SUBri_IF, sum, 1);
  if (s.op(sum) != op || !s.can_fold(sum)) return s.produce(op == Op::add ? ADCri : SBCri, sum, 0);
  emit_operation(s, op == Op::add ? carrying_in : borrowing_in, s.vreg(s.current()), s[sum][0], s[sum][1]);
}

void select_high_product(Selector& s, Opcode opcode) {
  const Value high = s.current();
  const Value low = s.find_twin(high, Op::mul);
  if (!low && opcode == SMULL && s.has(Feature::dsp)) return s.produce(SMMUL, s[high][0], s[high][1]);
  s.emit(opcode, Operand::define(claim_or_discard(s, low)), s.define(high), s[high][0], s[high][1]);
}

Condition test_overflow(Selector& s, Value test) {
  const ir::Inst& inst = s[test];
  const bool adds = inst.op() == Op::uadd_overflow || inst.op() == Op::sadd_overflow;
  const VReg result = claim_or_discard(s, twin_of(s, test, adds ? Op::add : Op::sub));
  emit_operation(s, adds ? carrying_out : borrowing_out, result, inst[0], inst[1]);
  return inst.op() == Op::uadd_overflow   ? Condition::hs
         : inst.op() == Op::usub_overflow ? Condition::lo
                                          : Condition::vs;
}

// `a1 == b1 ? a0 < b0 : a1 < b1`. Subtracting the pairs leaves flags that tell "less" from "greater or equal".
std::optional<Condition> compare_pairs(Selector& s, Value choice) {
  const ir::Inst& equal = s[s[choice][0]];
  const ir::Inst& low = s[s[choice][1]];
  const ir::Inst& high = s[s[choice][2]];
  if (equal.op() != Op::icmp || low.op() != Op::icmp || high.op() != Op::icmp) return {};
  if (equal.predicate() != Predicate::eq || equal[0] != high[0] || equal[1] != high[1]) return {};
  if (s.type(low[0]).bits() != 32 || s.type(high[0]).bits() != 32 || is_signed(low.predicate())) return {};
  if (is_equality(low.predicate()) || is_equality(high.predicate())) return {};
  if (is_less(low.predicate()) != is_less(high.predicate())) return {};

  const bool holds_if_less = is_less(high.predicate());
  bool swaps = low.predicate() == Predicate::ule || low.predicate() == Predicate::ugt;
  if (const auto bound = number(s, low[1]); swaps && bound && *bound != ~0U) {
    emit_with_constant(s, comparison, {}, s.vreg(low[0]), *bound + 1);
    swaps = false;
  } else {
    emit_operation(s, comparison, {}, low[swaps], low[!swaps]);
  }
  emit_operation(s, borrowing_both, s.new_vreg(gpr), high[swaps], high[!swaps]);
  const Condition less = is_signed(high.predicate()) ? Condition::lt : Condition::lo;
  return holds_if_less != swaps ? less : inverse(less);
}

}  // namespace lathe::arm
