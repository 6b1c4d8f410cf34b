// Conditions, and the branches and conditional instructions that read them.
//
// Each reader of a comparison emits it again just before itself, even one from another block. An i1 is kept in a
// register only if something else needs it, such as a phi.
#include <algorithm>

#include "target/arm/select_scalar.h"

namespace lathe::arm {
namespace {

using ir::Op;
using ir::Predicate;
using machine::with_sign;

Condition condition_for(Predicate predicate) {
  using enum Condition;
  constexpr Condition table[] = {eq, ne, hi, hs, lo, ls, gt, ge, lt, le};
  return table[static_cast<u8>(predicate) - static_cast<u8>(Predicate::eq)];
}

bool is_comparable(const Selector& s, u32 bits) {
  return is_modified_immediate(bits, s.is_thumb()) || is_modified_immediate(-bits, s.is_thumb());
}

// Integers.

// `x < 257` is `x <= 256`, which may fit where the other does not.
Condition compare_with_constant(Selector& s, Predicate predicate, VReg a, u32 bits) {
  using enum Predicate;
  if ((predicate == slt && bits == 0) || (predicate == sgt && bits == ~0U)) {
    s.emit(CMPri, a, 0);
    return predicate == slt ? Condition::mi : Condition::pl;
  }
  if (!is_equality(predicate) && !is_comparable(s, bits)) {
    const bool steps_down = predicate == ult || predicate == uge || predicate == slt || predicate == sge;
    const u32 neighbour = steps_down ? bits - 1 : bits + 1;
    if (is_comparable(s, neighbour) && bits != 0x7fffffff) {
      bits = neighbour;
      predicate = static_cast<Predicate>(static_cast<u8>(predicate) ^ 1);
    }
  }
  emit_with_constant(s, comparison, {}, a, bits);
  return condition_for(predicate);
}

// Equality may be tested either way, so it goes by which extension is free or which constant fits.
bool compares_signed(Selector& s, Predicate predicate, Value a, Value b) {
  if (!is_equality(predicate)) return is_signed(predicate);
  if (known_extension(s, a) == with_sign) return true;
  return number(s, b) && !is_comparable(s, s[b].bits()) && is_comparable(s, s[b].signed_bits());
}

Condition compare_narrow(Selector& s, Predicate predicate, Value a, Value b) {
  const bool has_sign = compares_signed(s, predicate, a, b);
  auto widened = [&](Value x) { return has_sign ? sign_extended(s, x) : zero_extended(s, x); };
  const VReg left = widened(a);
  if (number(s, b)) return compare_with_constant(s, predicate, left, has_sign ? s[b].signed_bits() : s[b].bits());
  s.emit(CMPrr, left, widened(b));
  return condition_for(predicate);
}

bool try_test_for_zero(Selector& s, Value a) {
  const ir::Inst& inst = s[a];
  const u32 bits = inst.type().bits();
  if (inst.op() == Op::bit_and && s.can_fold(a) && number(s, inst[1])) {
    test_mask(s, inst[0], *number(s, inst[1]));
  } else if (inst.op() == Op::bit_and && s.can_fold(a) && bits == 32) {
    emit_operation(s, bit_test, {}, inst[0], inst[1]);
  } else if (!known_extension(s, a)) {
    test_mask(s, a, low_mask(bits));
  } else {
    return false;
  }
  return true;
}

// A subtraction sets the flags just as a comparison does.
bool try_subtract(Selector& s, Value a, Value b) {
  const Value difference = s.find_before(s.current(), Op::sub, a, b);
  if (!difference || !s.try_claim(difference)) return false;
  emit_operation(s, borrowing_out, s.vreg(difference), a, b);
  return true;
}

Condition compare_integers(Selector& s, Predicate predicate, Value a, Value b) {
  if (number(s, a) || (!number(s, b) && as_shifted(s, a))) {
    std::swap(a, b);
    predicate = swapped(predicate);
  }
  if (is_equality(predicate) && s.is_constant(b, 0) && try_test_for_zero(s, a)) return condition_for(predicate);
  if (s.type(a).bits() < 32) return compare_narrow(s, predicate, a, b);
  if (s.use_count(a) > 1 && s.use_count(b) > 1 && !is_equality(predicate)) {
    if (try_subtract(s, a, b)) return condition_for(predicate);
    if (try_subtract(s, b, a)) return condition_for(swapped(predicate));
  }
  if (const auto bits = number(s, b)) return compare_with_constant(s, predicate, s.vreg(a), *bits);
  emit_operation(s, comparison, {}, a, b);
  return condition_for(predicate);
}

// Floats. Unordered operands set the carry and overflow flags.

Condition compare_floats(Selector& s, const ir::Inst& inst) {
  using enum Condition;
  constexpr Opcode opcodes[2][2][2] = {{{VCMPS, VCMPD}, {VCMPZS, VCMPZD}}, {{VCMPES, VCMPED}, {VCMPEZS, VCMPEZD}}};
  const bool is_against_zero = s.is_constant(inst[1], 0);
  const Opcode opcode =
      opcodes[(inst.flags() & ir::flag::signaling) != 0][is_against_zero][s.type(inst[0]).bits() / 64];
  is_against_zero ? s.emit(opcode, inst[0]) : s.emit(opcode, inst[0], inst[1]);
  s.emit(FMSTAT);

  constexpr Condition table[] = {ne, eq, gt, ge, mi, ls, ne, vc, vs, eq, hi, pl, lt, le, ne, eq};
  const Predicate tested = inst.predicate();
  if (tested == Predicate::f_false || tested == Predicate::f_true) s.emit(CMPri, constant(s, 0), 0);
  // No one condition means "equal or unordered", so the second is made to look like the first.
  if ((tested == Predicate::f_one || tested == Predicate::f_ueq) && !(inst.flags() & ir::flag::no_nans))
    s.emit(CMPri_IF, constant(s, 0), 0, predicate(vs));
  return table[static_cast<u8>(tested)];
}

// Junctions.

// `a && b` or `a || b`, however it is spelled.
struct Junction {
  Value a;
  Value b;
  bool is_and;
};

std::optional<Junction> as_junction(const Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  if (inst.type() != ir::types::i1) return {};
  if (inst.op() == Op::bit_and || inst.op() == Op::bit_or) return Junction{inst[0], inst[1], inst.op() == Op::bit_and};
  if (inst.op() != Op::select) return {};
  if (s.is_constant(inst[2], 0)) return Junction{inst[0], inst[1], true};
  if (s.is_constant(inst[1], 1)) return Junction{inst[0], inst[2], false};
  return {};
}

// Whether one instruction compares, so that it can have a predicate.
bool is_plain_comparison(const Selector& s, Value value) {
  return s.op(value) == Op::icmp && s.type(s[value][0]).bits() == 32;
}

// The second comparison runs only if the first has not decided. That needs both to leave their answer in the same
// condition.
std::optional<Condition> chain_comparisons(Selector& s, const Junction& junction) {
  if (!is_plain_comparison(s, junction.a) || !is_plain_comparison(s, junction.b)) return {};
  const ir::Inst& first = s[junction.a];
  const ir::Inst& second = s[junction.b];
  const bool swaps = first.predicate() != second.predicate();
  if (swaps && first.predicate() != swapped(second.predicate())) return {};

  const Condition condition = condition_for(first.predicate());
  const Operand undecided = predicate(junction.is_and ? condition : inverse(condition));
  emit_operation(s, comparison, {}, first[0], first[1]);
  const auto bits = number(s, second[!swaps]);
  if (bits && is_comparable(s, *bits)) {
    const bool fits = is_modified_immediate(*bits, s.is_thumb());
    s.emit(fits ? CMPri_IF : CMNri_IF, second[swaps], static_cast<i32>(fits ? *bits : -*bits), undecided);
  } else {
    s.emit(CMPrr_IF, second[swaps], second[!swaps], undecided);
  }
  return condition;
}

// Sets the flags by the operation that gives an i1, if it is one that can.
std::optional<Condition> evaluate(Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  const bool is_ours = value == s.current() || s.may_absorb(value);
  switch (inst.op()) {
    case Op::icmp: return compare_integers(s, inst.predicate(), inst[0], inst[1]);
    case Op::fcmp:
      if (s.source.is_strict && value != s.current()) return {};
      return compare_floats(s, inst);
    case Op::uadd_overflow:
    case Op::sadd_overflow:
    case Op::usub_overflow:
    case Op::ssub_overflow: return test_overflow(s, value);
    case Op::trunc: test_mask(s, inst[0], 1); return Condition::ne;
    default: break;
  }
  if (!is_ours) return {};
  if (const auto junction = as_junction(s, value)) return chain_comparisons(s, *junction);
  return inst.op() == Op::select ? compare_pairs(s, value) : std::nullopt;
}

bool is_comparison(const Selector& s, Value value) { return s.op(value) == Op::icmp || s.op(value) == Op::fcmp; }

// Choices.

struct ConditionalForms {
  Opcode immediate;
  Opcode registers;
};

std::optional<ConditionalForms> conditional_forms(Op op) {
  switch (op) {
    case Op::add:
    case Op::ptr_add: return {{ADDri_IF, ADDrr_IF}};
    case Op::sub: return {{SUBri_IF, SUBrr_IF}};
    case Op::bit_and: return {{ANDri_IF, ANDrr_IF}};
    case Op::bit_or: return {{ORRri_IF, ORRrr_IF}};
    case Op::bit_xor: return {{EORri_IF, EORrr_IF}};
    case Op::shl: return {{LSLri_IF, LSLrr_IF}};
    case Op::lshr: return {{LSRri_IF, LSRrr_IF}};
    case Op::ashr: return {{ASRri_IF, ASRrr_IF}};
    default: return {};
  }
}

// One conditional instruction that gives a value.
struct Move {
  Opcode opcode;
  Value first;
  Value second;
  std::optional<u32> immediate;
  u32 saving;  // How much is gained by making this the side of a choice that is computed conditionally.
};

std::optional<Move> operation_as_move(const Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  const auto forms = inst.type().bits() == 32 && s.can_fold(value) ? conditional_forms(inst.op()) : std::nullopt;
  if (!forms) return {};
  auto fits = [&](u32 bits) { return is_modified_immediate(bits, s.is_thumb()); };
  if (const auto left = number(s, inst[0]); left && inst.op() == Op::sub && fits(*left))
    return Move{RSBri_IF, inst[1], {}, *left, 3};
  const auto bits = number(s, inst[1]);
  // An extension may be a carry, and a shift or a product may be taken in by the plain instruction.
  auto is_absorbed = [&](Value x) { return s.op(x) == Op::zext || s.op(x) == Op::mul || as_shifted(s, x); };
  if (!bits && (is_absorbed(inst[0]) || is_absorbed(inst[1]))) return {};
  if (!bits) return Move{forms->registers, inst[0], inst[1], {}, 3};
  const bool is_shift = inst.op() == Op::shl || inst.op() == Op::lshr || inst.op() == Op::ashr;
  if (is_shift ? *bits > 0 && *bits < 32 : fits(*bits)) return Move{forms->immediate, inst[0], {}, *bits, 3};
  if (forms->immediate == ADDri_IF && fits(-*bits)) return Move{SUBri_IF, inst[0], {}, -*bits, 3};
  return {};
}

Move as_move(const Selector& s, Value value) {
  if (const auto bits = number(s, value)) {
    if (is_modified_immediate(*bits, s.is_thumb())) return {MOVi_IF, {}, {}, *bits, 2};
    if (is_modified_immediate(~*bits, s.is_thumb())) return {MVNi_IF, {}, {}, ~*bits, 2};
    if (fits_unsigned(*bits, 16)) return {MOVW_IF, {}, {}, *bits, 2};
  }
  if (const auto move = operation_as_move(s, value)) return *move;
  // The result overwrites the other side, so that should be the one that is not needed afterwards.
  const bool lives_on = s.is_demanded(value) && s.op(value) != Op::phi;
  return {MOVr_IF, value, {}, {}, lives_on ? 1U : 0U};
}

void choose_integer(Selector& s, Condition condition, Value if_true, Value if_false) {
  Move move = as_move(s, if_true);
  if (const Move other = as_move(s, if_false); other.saving > move.saving) {
    move = other;
    if_false = if_true;
    condition = inverse(condition);
  }
  const VReg kept = s.vreg(if_false);
  const Operand last =
      move.immediate ? Operand::immediate(*move.immediate) : s.use(move.second ? move.second : move.first);
  if (move.first && (move.second || move.immediate))
    return produce_if(s, condition, kept, move.opcode, move.first, last);
  produce_if(s, condition, kept, move.opcode, last);
}

void choose_quad(Selector& s, Condition condition, Value if_true, Value if_false) {
  const VReg half_done = s.new_vreg(qpr);
  auto move_half = [&](VReg result, VReg kept, u32 part) {
    s.emit(VMOVD_IF, Operand::define(result).at_part(part), s.use(if_true).at_part(part),
           Operand::use(kept).at_part(part), predicate(condition));
  };
  move_half(half_done, s.vreg(if_false), 0);
  move_half(s.vreg(s.current()), half_done, double_width);
}

}  // namespace

Condition set_flags(Selector& s, Value condition) {
  bool is_negated = false;
  bool is_only_reader = s.can_fold(condition);
  for (u32 steps = 0; steps < 4; ++steps) {
    const ir::Inst& inst = s[condition];
    const bool is_not = inst.op() == Op::bit_xor && s.is_constant(inst[1], 1);
    if (!is_not && !(inst.op() == Op::freeze && is_only_reader)) break;
    is_negated ^= is_not;
    condition = inst[0];
    is_only_reader = is_only_reader && s.can_fold(condition);
  }
  std::optional<Condition> result = evaluate(s, condition);
  if (!result) s.emit(CMPri, condition, 0);
  return is_negated ? inverse(result.value_or(Condition::ne)) : result.value_or(Condition::ne);
}

void select_truth(Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  if (is_plain_comparison(s, value) && s.is_constant(inst[1], 0)) {
    if (inst.predicate() == Predicate::slt) return s.produce(LSRri, inst[0], 31);
    if (inst.predicate() == Predicate::eq && s.op(inst[0]) != Op::bit_and)
      return s.produce(LSRri, s.compute(gpr, CLZ, inst[0]), 5);
  }
  if (const auto condition = evaluate(s, value)) return produce_if(s, *condition, constant(s, 0), MOVi_IF, 1);

  std::optional<Junction> junction = as_junction(s, value);
  if (!junction) return select_choice(s, value);
  auto is_fresh = [&](Value side) { return is_comparison(s, side) && s.may_absorb(side); };
  if (!is_fresh(junction->b)) std::swap(junction->a, junction->b);
  if (!is_fresh(junction->b)) return s.produce(junction->is_and ? ANDrr : ORRrr, junction->a, junction->b);
  const Condition second = set_flags(s, junction->b);
  produce_if(s, junction->is_and ? inverse(second) : second, s.vreg(junction->a), MOVi_IF, junction->is_and ? 0 : 1);
}

void select_choice(Selector& s, Value select) {
  const ir::Inst& inst = s[select];
  const Condition condition = set_flags(s, inst[0]);
  switch (s.class_of(inst.type())) {
    case gpr: return choose_integer(s, condition, inst[1], inst[2]);
    case qpr: return choose_quad(s, condition, inst[1], inst[2]);
    default: break;
  }
  const Opcode move = inst.type().bits() == 32 ? VMOVS_IF : VMOVD_IF;
  const bool swaps = s.op(inst[1]) == Op::phi || (s.is_demanded(inst[2]) && !s.is_demanded(inst[1]));
  produce_if(s, swaps ? inverse(condition) : condition, s.vreg(inst[2 - swaps]), move, inst[1 + swaps]);
}

void select_conditional_branch(Selector& s, Value branch) {
  s.jump_if(set_flags(s, s[branch][0]), s.successor(0));
  s.jump(s.successor(1));
}

}  // namespace lathe::arm
