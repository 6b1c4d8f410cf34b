// Conditions, their logic, and the branches and choices that read them.
//
// There are only four predicates and no call keeps one. So each reader of a comparison emits it again just before
// itself, where it can share the reader's packet or become part of a new-value jump.

#include <utility>

#include "target/hexagon/selector.h"

namespace lathe::hexagon {
namespace {

using ir::Op;
using ir::Predicate;

// An instruction that is yet to be emitted, and whether the condition is the opposite of what it gives.
struct Test {
  Opcode opcode;
  Operand a;
  Operand b;
  bool is_negated = false;
};

Condition operator!(Condition condition) { return {condition.predicate, !condition.is_negated}; }
Condition emit_test(Selector& s, const Test& test) {
  return {s.compute(pred, test.opcode, test.a, test.b), test.is_negated};
}
bool is_not(const Selector& s, Value value) { return s.op(value) == Op::bit_xor && s.is_constant(s[value][1], 1); }

// Whether any bit of `a & b` is set.
std::optional<Test> test_bits(Selector& s, Value a, Value b) {
  if (s.op(b) == Op::constant) {
    const u64 mask = s[b].bits();
    if (std::has_single_bit(mask)) return Test{TSTBITI, s.use(a), Operand::immediate(std::countr_zero(mask))};
    if (mask < 64) return Test{BITSCLRI, s.use(a), Operand::immediate(static_cast<i32>(mask)), true};
    return {};
  }
  for (const auto& [bit, bits] : {std::pair(a, b), std::pair(b, a)})
    if (s.op(bit) == Op::shl && s.is_constant(s[bit][0], 1) && s.can_fold(bit))
      return Test{TSTBIT, s.use(bits), s.use(s[bit][1])};
  return Test{BITSCLR, s.use(a), s.use(b), true};
}

// The machine has only "equal" and "greater".
Test compare_integers(Selector& s, Predicate predicate, Value a, Value b) {
  if (s.op(a) == Op::constant) {
    std::swap(a, b);
    predicate = swapped(predicate);
  }
  const bool is_wide = s.type(a).bits() == 64;
  const bool has_constant = !is_wide && s.op(b) == Op::constant;
  const i32 number = has_constant ? static_cast<i32>(s[b].bits()) : 0;
  if (is_equality(predicate)) {
    if (has_constant && number == 0 && s.op(a) == Op::bit_and && s.can_fold(a))
      if (const std::optional<Test> test = test_bits(s, s[a][0], s[a][1]))
        return {test->opcode, test->a, test->b, test->is_negated != (predicate == Predicate::eq)};
    if (has_constant) return {EQI, s.use(a), Operand::immediate(number), predicate == Predicate::ne};
    return {is_wide ? EQ64 : EQ, s.use(a), s.use(b), predicate == Predicate::ne};
  }

  const bool has_sign = is_signed(predicate);
  const bool is_less = predicate == Predicate::ult || predicate == Predicate::slt;
  const bool is_at_least = predicate == Predicate::uge || predicate == Predicate::sge;
  const bool is_at_most = predicate == Predicate::ule || predicate == Predicate::sle;
  const bool swaps = is_less || is_at_least;
  if (has_constant && (!swaps || number != (has_sign ? INT32_MIN : 0))) {
    const auto bound = static_cast<i32>(static_cast<u32>(number) - swaps);
    return {has_sign ? GTI : GTUI, s.use(a), Operand::immediate(bound), is_less || is_at_most};
  }
  const Opcode opcode = is_wide ? (has_sign ? GT64 : GTU64) : (has_sign ? GT : GTU);
  return {opcode, s.use(swaps ? b : a), s.use(swaps ? a : b), is_at_least || is_at_most};
}

Test compare_floats(Selector& s, const ir::Inst& inst) {
  const bool is_wide = s.type(inst[0]).bits() == 64;
  const bool is_negated = inst.predicate() >= Predicate::f_uno;
  const Operand a = s.use(inst[0]);
  const Operand b = s.use(inst[1]);
  const Opcode greater = is_wide ? DFGT : SFGT;
  const Opcode at_least = is_wide ? DFGE : SFGE;
  switch (is_negated ? inverse(inst.predicate()) : inst.predicate()) {
    case Predicate::f_oeq: return {is_wide ? DFEQ : SFEQ, a, b, is_negated};
    case Predicate::f_ogt: return {greater, a, b, is_negated};
    case Predicate::f_oge: return {at_least, a, b, is_negated};
    case Predicate::f_olt: return {greater, b, a, is_negated};
    case Predicate::f_ole: return {at_least, b, a, is_negated};
    case Predicate::f_ord: return {is_wide ? DFUO : SFUO, a, b, !is_negated};
    case Predicate::f_one:
      return {POR, Operand::use(s.compute(pred, greater, a, b)), Operand::use(s.compute(pred, greater, b, a)),
              is_negated};
    default: return {NE, Operand::physical(scratch), Operand::physical(scratch), is_negated};
  }
}

// Logic takes its operands' negations into the instruction.

Test both(Condition a, Condition b) {
  if (a.is_negated) std::swap(a, b);
  const Opcode opcode = a.is_negated ? POR : b.is_negated ? PANDN : PAND;
  return {opcode, Operand::use(a.predicate), Operand::use(b.predicate), a.is_negated};
}

Test either(Condition a, Condition b) {
  Test neither = both(!a, !b);
  neither.is_negated = !neither.is_negated;
  return neither;
}

Test choose_bit(Selector& s, const ir::Inst& select) {
  const Condition chooser = condition_of(s, select[0]);
  for (const u32 index : {1, 2}) {
    if (s.op(select[index]) != Op::constant) continue;
    const Condition is_chosen = index == 1 ? chooser : !chooser;
    const Condition other = condition_of(s, select[3 - index]);
    return s[select[index]].bits() ? either(is_chosen, other) : both(!is_chosen, other);
  }
  const Condition first = emit_test(s, both(chooser, condition_of(s, select[1])));
  return either(first, emit_test(s, both(!chooser, condition_of(s, select[2]))));
}

Test combine(Selector& s, const ir::Inst& inst) {
  const Condition a = condition_of(s, inst[0]);
  if (inst.op() == Op::bit_xor && s.is_constant(inst[1], 1)) return both(!a, !a);
  const Condition b = condition_of(s, inst[1]);
  if (inst.op() != Op::bit_xor) return inst.op() == Op::bit_and ? both(a, b) : either(a, b);
  return {PXOR, Operand::use(a.predicate), Operand::use(b.predicate), a.is_negated != b.is_negated};
}

std::optional<Test> test_for(Selector& s, const ir::Inst& inst) {
  switch (inst.op()) {
    case Op::icmp: return compare_integers(s, inst.predicate(), inst[0], inst[1]);
    case Op::fcmp: return compare_floats(s, inst);
    case Op::trunc: return Test{TSTBITI, s.use(inst[0]), Operand::immediate(0)};
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor: return combine(s, inst);
    case Op::select: return choose_bit(s, inst);
    default: return {};
  }
}

// From another block, a comparison of two values would keep both alive in place of one.
bool is_worth_repeating(const Selector& s, Value bit) {
  const ir::Inst& inst = s[bit];
  if (inst.op() == Op::icmp) return s.is_in_block(bit) || s.op(inst[1]) == Op::constant;
  return inst.op() == Op::trunc || (inst.op() == Op::fcmp && s.can_fold(bit));
}

Opcode opposite(Opcode opcode) {
  switch (opcode) {
    case EQ: return NE;
    case GT: return LE;
    case GTU: return LEU;
    case EQI: return NEI;
    case GTI: return LEI;
    case GTUI: return LEUI;
    default: return opcode;
  }
}

}  // namespace

Condition condition_of(Selector& s, Value bit) {
  const bool is_negated = is_not(s, bit);
  if (is_negated) bit = s[bit][0];
  const std::optional<Test> test = is_worth_repeating(s, bit) ? test_for(s, s[bit]) : std::nullopt;
  const Condition condition = test ? emit_test(s, *test) : Condition{s.vreg(bit)};
  return is_negated ? !condition : condition;
}

bool select_bit(Selector& s, Value bit) {
  const std::optional<Test> test = test_for(s, s[bit]);
  if (!test) return false;
  if (test->is_negated && opposite(test->opcode) == test->opcode) {
    s.produce(PNOT, emit_test(s, *test).predicate);
  } else {
    s.produce(test->is_negated ? opposite(test->opcode) : test->opcode, test->a, test->b);
  }
  return true;
}

void define_bit(Selector& s, VReg bit, VReg number) { s.emit(TSTBITI, Operand::define(bit), number, 0); }

VReg bit_as_number(Selector& s, Value bit, i32 if_set) {
  const ir::Inst& inst = s[bit];
  if (inst.op() == Op::constant) return constant(s, inst.bits() ? if_set : 0);
  if (if_set == 1 && inst.op() == Op::trunc) return s.compute(gpr, ANDI, inst[0], 1);
  if (if_set == 1 && inst.op() == Op::icmp && is_equality(inst.predicate()) && s.type(inst[0]).bits() == 32 &&
      is_worth_repeating(s, bit)) {
    const bool is_equal = inst.predicate() == Predicate::eq;
    if (s.op(inst[1]) != Op::constant) return s.compute(gpr, is_equal ? IS_EQ : IS_NE, inst[0], inst[1]);
    return s.compute(gpr, is_equal ? IS_EQI : IS_NEI, inst[0], s[inst[1]].signed_bits());
  }
  const auto [predicate, is_negated] = condition_of(s, bit);
  return s.compute(gpr, MUX_II, predicate, is_negated ? 0 : if_set, is_negated ? if_set : 0);
}

void select_choice(Selector& s, Value select) {
  const auto [predicate, is_negated] = condition_of(s, s[select][0]);
  const Value a = s[select][is_negated ? 2 : 1];
  const Value b = s[select][is_negated ? 1 : 2];
  if (s.type(select).bits() == 64) return s.produce(MUX_PAIR, predicate, a, b);
  const auto number = [&](Value value) { return s[value].signed_bits(); };
  if (s.op(a) == Op::constant && s.op(b) == Op::constant && fits_signed(number(b), 8))
    return s.produce(MUX_II, predicate, number(a), number(b));
  if (s.op(b) == Op::constant) return s.produce(MUX_RI, predicate, a, number(b));
  s.op(a) == Op::constant ? s.produce(MUX_IR, predicate, number(a), b) : s.produce(MUX, predicate, a, b);
}

void branch(Selector& s, Condition condition, ir::BlockId if_true, ir::BlockId if_false) {
  s.emit(JUMP_IF, Operand::block(if_true), condition.predicate, condition.is_negated ? negated : 0);
  s.jump(if_false);
}

void select_conditional_branch(Selector& s, Value value) {
  const Value bit = s[value][0];
  if (s.op(bit) != Op::loop_again) return branch(s, condition_of(s, bit), s.successor(0), s.successor(1));
  s.emit(ENDLOOP, Operand::block(s.successor(0)));
  s.jump(s.successor(1));
}

}  // namespace lathe::hexagon
