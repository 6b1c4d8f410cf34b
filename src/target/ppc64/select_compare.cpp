// Conditions, their logic, and the branches and choices that read them.
//
// Each reader of a comparison emits it again, into cr0, just before itself. Only an i1 that is combined with another,
// or that a phi merges, is kept in a bit of its own.
#include <algorithm>

#include "target/ppc64/select_scalar.h"

namespace lathe::ppc64 {
namespace {

using ir::Op;
using ir::Predicate;

constexpr Condition less{Operand::physical(cr0_lt)};
constexpr Condition greater{Operand::physical(cr0_gt)};
constexpr Condition equal{Operand::physical(cr0_eq)};
constexpr Condition unordered{Operand::physical(cr0_so)};

bool is_not(const Selector& s, Value value) { return s.op(value) == Op::bit_xor && s.is_constant(s[value][1], 1); }

// Logic on bits. Each takes its operands' negations into the instruction.

void copy_bit(Selector& s, VReg result, Condition a) {
  s.emit(a.is_set ? CRMOVE : CRNOT, Operand::define(result), a.bit);
}

// The same condition, safe from the next comparison.
Condition hold(Selector& s, Condition a) {
  return a.bit.is_vreg() ? a : Condition{Operand::use(s.compute(crbit, CRMOVE, a.bit)), a.is_set};
}

Condition both(Selector& s, Condition a, Condition b) {
  if (!a.is_set) std::swap(a, b);
  return {Operand::use(s.compute(crbit, !a.is_set ? CRNOR : b.is_set ? CRAND : CRANDC, a.bit, b.bit))};
}

Condition either(Selector& s, Condition a, Condition b) {
  if (!a.is_set) std::swap(a, b);
  return {Operand::use(s.compute(crbit, !a.is_set ? CRNAND : b.is_set ? CROR : CRORC, a.bit, b.bit))};
}

Condition differ(Selector& s, Condition a, Condition b) {
  return {Operand::use(s.compute(crbit, a.is_set == b.is_set ? CRXOR : CREQV, a.bit, b.bit))};
}

using Logic = Condition (*)(Selector&, Condition, Condition);

Condition combine(Selector& s, Logic logic, Value a, Value b, bool negates_a = false) {
  const Condition first = hold(s, set_flags(s, a));
  return logic(s, negates_a ? !first : first, set_flags(s, b));
}

Condition choose_bit(Selector& s, const ir::Inst& select) {
  for (const u32 index : {1, 2}) {
    if (s.op(select[index]) != Op::constant) continue;
    const bool is_one = s[select[index]].bits();
    return combine(s, is_one ? either : both, select[0], select[3 - index], is_one == (index == 2));
  }
  const Condition chooser = hold(s, set_flags(s, select[0]));
  const Condition first = both(s, chooser, set_flags(s, select[1]));
  return either(s, first, both(s, !chooser, set_flags(s, select[2])));
}

// Comparisons.

Condition condition_for(Predicate predicate) {
  const Condition table[] = {equal, !equal, greater, !less, less, !greater, greater, !less, less, !greater};
  return table[static_cast<u8>(predicate) - static_cast<u8>(Predicate::eq)];
}

// Equality may be tested either way, so it goes by which constant fits or which extension is free.
bool compares_signed(Selector& s, Predicate predicate, Value a, Value b) {
  if (!is_equality(predicate)) return is_signed(predicate);
  if (s.type(a).bits() < 32) return known_extension(s, a) == with_sign;
  return imm(s, b).has_value();
}

Condition compare_integers(Selector& s, Predicate predicate, Value a, Value b) {
  const u32 bits = s.type(a).bits();
  if (bits == 1) return combine(s, differ, a, b, predicate == Predicate::eq);
  if (s.op(a) == Op::constant) {
    std::swap(a, b);
    predicate = swapped(predicate);
  }
  const Condition condition = condition_for(predicate);
  if (is_equality(predicate) && s.is_constant(b, 0)) {
    if (s.op(a) == Op::bit_and && s.can_fold(a) && test_field(s, a)) return condition;
    if (bits < 32 && !known_extension(s, a)) {
      s.compute(gpr, ANDI_DOT, a, low_mask(bits));
      return condition;
    }
  }

  const bool has_sign = compares_signed(s, predicate, a, b);
  auto widened = [&](Value x) { return bits >= 32 ? s.vreg(x) : has_sign ? sign_extended(s, x) : zero_extended(s, x); };
  const VReg left = widened(a);
  if (has_sign && imm(s, b)) {
    // Only a comparison of the whole register can become a record form.
    const u8 enough = is_equality(predicate) ? with_both : with_sign;
    const bool is_whole = bits != 32 || (*imm(s, b) == 0 && s.is_optimizing() && (known_extension(s, a) & enough));
    s.emit(is_whole ? CMPDI : CMPWI, left, *imm(s, b));
  } else if (!has_sign && s.op(b) == Op::constant && fits_unsigned(s[b].bits(), 16)) {
    s.emit(bits == 64 ? CMPLDI : CMPLWI, left, s[b].bits());
  } else {
    s.emit(bits == 64 ? (has_sign ? CMPD : CMPLD) : (has_sign ? CMPW : CMPLW), left, widened(b));
  }
  return condition;
}

// A predicate is a set of outcomes, of which the comparison sets exactly one.
Condition compare_floats(Selector& s, const ir::Inst& inst) {
  const Condition outcomes[] = {equal, greater, less, unordered};
  u32 set = static_cast<u32>(inst.predicate());
  if (std::popcount(set) == 2 && (inst.flags() & ir::flag::no_nans)) set ^= 8;
  const bool tests_order = (set == 7 || set == 8) && s.is_constant(inst[1], 0);
  s.emit(inst.flags() & ir::flag::signaling ? FCMPO : FCMPU, inst[0], inst[tests_order ? 0 : 1]);
  switch (std::popcount(set)) {
    case 1: return outcomes[floor_log2(set)];
    case 2: return either(s, outcomes[std::countr_zero(set)], outcomes[floor_log2(set)]);
    case 3: return !outcomes[floor_log2(set ^ 15)];
    default: return differ(s, equal, set ? !equal : equal);
  }
}

Condition test_low_bit(Selector& s, VReg number) {
  s.compute(gpr, ANDI_DOT, number, 1);
  return greater;
}

// Emits the operation that gives an i1.
std::optional<Condition> evaluate(Selector& s, const ir::Inst& inst) {
  switch (inst.op()) {
    case Op::icmp: return compare_integers(s, inst.predicate(), inst[0], inst[1]);
    case Op::fcmp: return compare_floats(s, inst);
    case Op::trunc: return test_low_bit(s, s.vreg(inst[0]));
    case Op::load: return test_low_bit(s, s.compute(gpr, LBZ, address(s, inst[0])));
    case Op::bit_and: return combine(s, both, inst[0], inst[1]);
    case Op::bit_or: return combine(s, either, inst[0], inst[1]);
    case Op::bit_xor: return s.is_constant(inst[1], 1) ? !set_flags(s, inst[0]) : combine(s, differ, inst[0], inst[1]);
    case Op::select: return choose_bit(s, inst);
    case Op::bitcast: return set_flags(s, inst[0]);
    default: return {};
  }
}

bool is_repeatable(const Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  if (inst.op() == Op::fcmp) return !s.source.is_strict;
  return inst.op() == Op::trunc || (inst.op() == Op::icmp && s.type(inst[0]) != ir::types::i1);
}

// Leading zeros tell whether a number is zero, with no trip through the condition register.
VReg is_equal_as_number(Selector& s, Value a, Value b) {
  const bool is_wide = s.type(a).bits() == 64;
  const VReg difference = s.is_constant(b, 0)                ? s.vreg(a)
                          : imm(s, b) && *imm(s, b) > -32768 ? s.compute(gpr, ADDI, a, -*imm(s, b))
                                                             : s.compute(gpr, XOR, a, b);
  return shift_right(s, s.compute(gpr, is_wide ? CNTLZD : CNTLZW, difference), is_wide ? 6 : 5);
}

}  // namespace

void branch_if(Selector& s, Value condition, ir::BlockId if_true, ir::BlockId if_false) {
  s.jump_if(set_flags(s, condition), if_true);
  s.jump(if_false);
}

Condition cr0_greater() { return greater; }

Condition set_flags(Selector& s, Value condition) {
  bool is_negated = false;
  bool is_only_reader = s.can_fold(condition);
  for (u32 steps = 0; steps < 4; ++steps) {
    const ir::Inst& inst = s[condition];
    if (!is_not(s, condition) && !(inst.op() == Op::freeze && is_only_reader)) break;
    is_negated ^= inst.op() == Op::bit_xor;
    condition = inst[0];
    is_only_reader = is_only_reader && s.can_fold(condition);
  }
  const Condition result = is_repeatable(s, condition) ? *evaluate(s, s[condition]) : Condition{s.use(condition)};
  return is_negated ? !result : result;
}

void define_low_bit(Selector& s, VReg result, VReg number) { copy_bit(s, result, test_low_bit(s, number)); }

VReg as_number(Selector& s, Condition condition) {
  if (s.has(Feature::isel)) {
    if (condition.is_set) return s.compute(gpr, ISEL, constant(s, 1), constant(s, 0), condition.bit);
    return s.compute(gpr, ISEL, zero_register, constant(s, 1), condition.bit);
  }
  const VReg bit = s.compute(gpr, READ_CR_BIT, condition.bit);
  return condition.is_set ? bit : s.compute(gpr, XORI, bit, 1);
}

VReg as_number(Selector& s, Value condition) {
  const ir::Inst& inst = s[condition];
  if (inst.op() == Op::constant) return constant(s, inst.bits());
  if (inst.op() == Op::trunc) return s.compute(gpr, RLDICL, inst[0], 0, 63);
  if (inst.op() == Op::icmp && s.type(inst[0]).bits() >= 32) {
    if (inst.predicate() == Predicate::eq) return is_equal_as_number(s, inst[0], inst[1]);
    if (inst.predicate() == Predicate::ne && s.is_constant(inst[1], 0))
      return s.compute(gpr, XORI, is_equal_as_number(s, inst[0], inst[1]), 1);
    if (inst.predicate() == Predicate::slt && s.is_constant(inst[1], 0))
      return s.compute(gpr, RLDICL, inst[0], 65 - s.type(inst[0]).bits(), 63);
  }
  return as_number(s, set_flags(s, condition));
}

bool select_condition(Selector& s, Value value) {
  const std::optional<Condition> condition = evaluate(s, s[value]);
  if (!condition) return false;
  condition->bit.is_vreg() && condition->is_set ? s.alias(value, condition->bit.vreg())
                                                : copy_bit(s, s.vreg(value), *condition);
  return true;
}

void select_choice(Selector& s, Value select) {
  if (!s.has(Feature::isel) || s.type(select).is_float()) return select_by_branch(s, select);
  const ir::Inst& inst = s[select];
  const Condition condition = set_flags(s, inst[0]);
  const Value if_set = inst[condition.is_set ? 1 : 2];
  const Value if_clear = inst[condition.is_set ? 2 : 1];
  s.produce(ISEL, s.is_constant(if_set, 0) ? zero_register : s.use(if_set), if_clear, condition.bit);
}

void select_conditional_branch(Selector& s, Value branch) {
  if (s.op(s[branch][0]) != Op::loop_again) return branch_if(s, s[branch][0], s.successor(0), s.successor(1));
  s.emit(BDNZ, Operand::block(s.successor(0)));
  s.jump(s.successor(1));
}

void jump_if_equal(Selector& s, VReg a, VReg b, ir::BlockId target) {
  s.emit(CMPD, a, b);
  s.jump_if(equal, target);
}

void use_record_forms(machine::Function& function) {
  using machine::InstInfo;
  constexpr u32 reach = 8;
  for (const ir::BlockId block : function.order) {
    const Span<machine::Inst> code = function.code(block);
    for (u32 at = 1; at < code.size(); ++at) {
      if (code[at].opcode != CMPDI || function.operands(code[at])[1].number() != 0) continue;
      const Operand tested = function.operands(code[at])[0];
      for (u32 back = 1; back <= std::min(at, reach); ++back) {
        machine::Inst& inst = code[at - back];
        const auto recording = record_form(inst.opcode);
        if (recording != inst.opcode && function.operands(inst)[0].is_vreg() &&
            function.operands(inst)[0].vreg() == tested.vreg()) {
          inst.opcode = recording;
          code[at] = machine::deleted;
          break;
        }
        if (function.info(inst).has(InstInfo::reads_flags | InstInfo::writes_flags | InstInfo::pseudo)) break;
      }
    }
  }
}

}  // namespace lathe::ppc64
