// Comparisons, and what reads them: branches and choices.
//
// Each reader computes its condition into the flags just before it. `a && b` and `a || b` become a conditional
// comparison. A branch on zero or on one bit needs no flags at all.

#include "target/aarch64/selector.h"

namespace lathe::aarch64 {
namespace {

using ir::Op;
using ir::Predicate;
namespace types = ir::types;

constexpr u32 max_chain_length = 6;

Condition condition_for(Predicate predicate) {
  using enum Condition;
  constexpr Condition for_integers[] = {eq, ne, hi, hs, lo, ls, gt, ge, lt, le};
  // `one` and `ueq` hold after a second comparison, and the first and the last are never asked for.
  constexpr Condition for_floats[] = {eq, eq, gt, ge, mi, ls, ne, vc, vs, eq, hi, pl, lt, le, ne, eq};
  const auto code = static_cast<u8>(predicate);
  return predicate >= Predicate::eq ? for_integers[code - static_cast<u8>(Predicate::eq)] : for_floats[code];
}

// The flags N, Z, C and V for which a condition holds.
u32 flags_that_satisfy(Condition condition) {
  constexpr u8 flags[] = {4, 0, 2, 0, 8, 0, 1, 0, 2, 0, 0, 8, 0, 4};
  return flags[static_cast<u8>(condition)];
}

bool is_masking(const Selector& s, Value value) { return s.op(value) == Op::bit_and && s.may_absorb(value); }

// Integers.

bool try_test(Selector& s, Value value) {
  const ir::Type type = s.type(value);
  const bool is_narrow = type.bits() < 32;
  if (is_masking(s, value)) {
    const ir::Inst& inst = s[value];
    const bool is_constant = s.op(inst[1]) == Op::constant;
    const auto mask = is_constant ? encode_bitmask(s[inst[1]].bits(), std::max(type.bits(), 32U)) : std::nullopt;
    if (mask) s.emit(sized(TSTWri, type), inst[0], *mask);
    if (!mask && (is_constant || !is_narrow)) s.emit(sized(TSTWrr, type), inst[0], inst[1]);
    if (is_constant || !is_narrow) return true;
  }
  if (!is_narrow || significant_bits(s, value) <= type.bits()) return false;
  s.emit(TSTWri, value, *encode_bitmask(low_mask(type.bits()), 32));
  return true;
}

bool is_comparable(i64 number) { return is_addend(number) || is_addend(-static_cast<u64>(number)); }

// `x < 4097` is `x <= 4096`. No number at either end of a range is so near an immediate without being one.
bool try_neighbour(Predicate& predicate, i64& number) {
  if (is_equality(predicate) || !fits_signed(number, 26)) return false;
  // Within ugt, uge, ult, ule and its signed twin, the lowest bit is that of equality.
  const auto code = static_cast<u8>(predicate);
  const i64 neighbour = number + (code % 4 == 2 || code % 4 == 1 ? 1 : -1);
  if (!is_comparable(neighbour)) return false;
  predicate = static_cast<Predicate>(code ^ 1);
  number = neighbour;
  return true;
}

VReg widened(Selector& s, Value value, bool is_signed) {
  return is_signed ? sign_extended(s, value) : zero_extended(s, value);
}

// As the comparison of words will see it.
i64 compared_number(const ir::Inst& constant, bool is_signed) {
  return is_signed || constant.type().bits() >= 32 ? constant.signed_bits() : static_cast<i64>(constant.bits());
}

std::optional<Condition> compare_with_constant(Selector& s, Predicate predicate, Value a, const ir::Inst& b) {
  const ir::Type type = b.type();
  i64 number = compared_number(b, is_signed(predicate));
  if (number == 0 && is_equality(predicate) && try_test(s, a)) return condition_for(predicate);
  if (!is_comparable(number) && !try_neighbour(predicate, number)) return {};
  s.emit(sized(number < 0 ? CMNWri : CMPWri, type), widened(s, a, is_signed(predicate)), number < 0 ? -number : number);
  return condition_for(predicate);
}

bool try_altered(Selector& s, Value a, Value b) {
  const std::optional<Altered> extension = extended(s, b);
  const std::optional<Altered> altered = extension ? extension : shifted(s, b);
  if (altered) s.emit(sized(extension ? CMPWrx : CMPWrs, s.type(a)), a, altered->value, altered->how);
  return altered.has_value();
}

// A program that compares two numbers often wants their difference too.
bool try_subtraction(Selector& s, Value a, Value b) {
  const Value difference = s.is_optimizing() ? s.find_before(s.current(), Op::sub, a, b) : Value();
  if (!difference || !s.try_claim(difference)) return false;
  s.emit(sized(SUBSWrr, s.type(a)), s.define(difference), a, b);
  return true;
}

void compare_narrow(Selector& s, Value a, Value b, bool is_signed) {
  const u32 bits = s.type(a).bits();
  const VReg left = widened(s, a, is_signed);
  if (bits == 1 || s.op(b) == Op::constant || significant_bits(s, b) + is_signed <= bits)
    return s.emit(CMPWrr, left, widened(s, b, is_signed));
  s.emit(CMPWrx, left, b, extended_by(static_cast<Extend>((bits == 16) + (is_signed ? 4 : 0))));
}

// The sum or difference itself is usually wanted too, and then one instruction gives both.
Condition test_overflow(Selector& s, Value test) {
  const ir::Inst& inst = s[test];
  const ir::Type type = s.type(inst[0]);
  const bool is_sum = inst.op() == Op::uadd_overflow || inst.op() == Op::sadd_overflow;
  const bool has_immediate = s.op(inst[1]) == Op::constant && is_addend(s[inst[1]].bits());
  const Operand right = has_immediate ? Operand::immediate(static_cast<i32>(s[inst[1]].bits())) : s.use(inst[1]);
  const u32 form = has_immediate ? ADDWri - ADDWrr : 0;
  const Value twin = s.find_twin(test, is_sum ? Op::add : Op::sub);
  if (twin && s.try_claim(twin)) {
    s.emit(sized(is_sum ? ADDSWrr : SUBSWrr, type) + form, s.define(twin), inst[0], right);
  } else {
    s.emit(sized(is_sum ? CMNWrr : CMPWrr, type) + form, inst[0], right);
  }
  if (inst.op() == Op::sadd_overflow || inst.op() == Op::ssub_overflow) return Condition::vs;
  return is_sum ? Condition::hs : Condition::lo;
}

// Floats.

bool is_one_test(Predicate predicate) {
  const Predicate ordered = predicate >= Predicate::f_uno ? inverse(predicate) : predicate;
  return ordered != Predicate::f_false && ordered != Predicate::f_one;
}

Condition compare_floats(Selector& s, const ir::Inst& inst) {
  const Predicate predicate = inst.predicate();
  if (predicate == Predicate::f_false || predicate == Predicate::f_true) {
    s.emit(CMPWrr, zero_register, zero_register);
    return predicate == Predicate::f_true ? Condition::eq : Condition::ne;
  }
  const bool is_double = s.type(inst[0]) == types::f64;
  const Opcode opcode =
      inst.flags() & ir::flag::signaling ? (is_double ? FCMPEDrr : FCMPESrr) : (is_double ? FCMPDrr : FCMPSrr);
  static_assert(FCMPSr0 == FCMPSrr + 1);
  s.source.is_constant(inst[1], 0) ? s.emit(opcode + 1, inst[0]) : s.emit(opcode, inst[0], inst[1]);
  // Makes an unordered pair look equal.
  if (!is_one_test(predicate))
    s.emit(is_double ? FCCMPD : FCCMPS, inst[0], inst[1], flags_that_satisfy(Condition::eq), Condition::vc);
  return condition_for(predicate);
}

// Chains.

// `first && second` or `first || second`, of which the second is a comparison that can be made conditional.
struct Chain {
  Value first;
  Value second;
  bool is_conjunction;
};

bool can_be_conditional(const Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  if (inst.op() != Op::icmp && inst.op() != Op::fcmp) return false;
  return s.can_fold(value) && (inst.op() == Op::icmp || is_one_test(inst.predicate()));
}

bool is_negation(const Selector& s, Value value) {
  return s.op(value) == Op::bit_xor && s.source.is_constant(s[value][1], 1);
}

std::optional<Chain> as_chain(const Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  Chain chain{inst[0], inst[1], inst.op() == Op::bit_and};
  if (inst.op() == Op::select) {
    chain.is_conjunction = s.source.is_constant(inst[2], 0);
    if (!chain.is_conjunction && !s.source.is_constant(inst[1], 1)) return {};
    chain.second = inst[chain.is_conjunction ? 1 : 2];
  } else if (inst.op() != Op::bit_and && inst.op() != Op::bit_or) {
    return {};
  }
  if (!can_be_conditional(s, chain.second)) std::swap(chain.first, chain.second);
  return can_be_conditional(s, chain.second) ? std::optional(chain) : std::nullopt;
}

Condition set_flags(Selector& s, Value condition, u32 depth);

Condition compare_in_chain(Selector& s, const Chain& chain, u32 depth) {
  const Condition first = set_flags(s, chain.first, depth + 1);
  const ir::Inst& inst = s[chain.second];
  const Condition second = condition_for(inst.predicate());
  const Condition undecided = chain.is_conjunction ? first : !first;
  const u32 flags = flags_that_satisfy(chain.is_conjunction ? !second : second);
  const ir::Type type = s.type(inst[0]);
  if (inst.op() == Op::fcmp) {
    s.emit(type == types::f64 ? FCCMPD : FCCMPS, inst[0], inst[1], flags, undecided);
    return second;
  }
  const bool is_signed = ir::is_signed(inst.predicate());
  const VReg left = widened(s, inst[0], is_signed);
  const i64 number = s.op(inst[1]) == Op::constant ? compared_number(s[inst[1]], is_signed) : 32;
  if (number > -32 && number < 32) {
    s.emit(sized(number < 0 ? CCMNWri : CCMPWri, type), left, number < 0 ? -number : number, flags, undecided);
  } else {
    s.emit(sized(CCMPWrr, type), left, widened(s, inst[1], is_signed), flags, undecided);
  }
  return second;
}

// A comparison from another block would keep two values alive for one, unless the second is a small constant. One with
// an effect must run just once.
bool can_repeat(const Selector& s, Value condition) {
  const ir::Inst& inst = s[condition];
  if (condition == s.current() || (s.is_in_block(condition) && !s.source.has_effect(inst))) return true;
  if (inst.op() != Op::icmp || !s.is_optimizing() || s.type(inst[0]).bits() < 32) return false;
  const std::optional<i64> against = number(s, inst[1]);
  return against && is_comparable(*against) && s.op(inst[0]) != Op::bit_and;
}

Condition set_flags(Selector& s, Value condition, u32 depth) {
  const ir::Inst& inst = s[condition];
  if (depth < max_chain_length && can_repeat(s, condition)) {
    if (inst.op() == Op::icmp) return compare_integers(s, inst.predicate(), inst[0], inst[1]);
    if (inst.op() == Op::fcmp) return compare_floats(s, inst);
    if (inst.op() >= Op::uadd_overflow && inst.op() <= Op::ssub_overflow) return test_overflow(s, condition);
    if (is_negation(s, condition)) return !set_flags(s, inst[0], depth + 1);
    if (condition == s.current() || s.may_absorb(condition))
      if (const std::optional<Chain> chain = as_chain(s, condition)) return compare_in_chain(s, *chain, depth);
  }
  s.emit(TSTWri, condition, *encode_bitmask(1, 32));
  return Condition::ne;
}

// Branches.

// Goes to `target` if that bit of the value is set, or if it is clear.
void branch_on_bit(Selector& s, Value value, u32 bit, bool if_set, Operand target) {
  for (u32 steps = 0; steps < 3 && s.may_absorb(value); ++steps) {
    const ir::Inst& inst = s[value];
    const bool is_shift = inst.op() == Op::lshr && s.op(inst[1]) == Op::constant;
    if (is_shift && s[inst[1]].bits() < inst.type().bits() - bit) {
      bit += s[inst[1]].bits();
    } else if (inst.op() != Op::trunc && (inst.op() != Op::zext || bit >= s.type(inst[0]).bits())) {
      break;
    }
    value = inst[0];
  }
  s.emit(if_set ? TBNZ : TBZ, value, bit, target);
}

bool try_branch_on_register(Selector& s, Predicate predicate, Value a, Value b, Operand target) {
  const ir::Type type = s.type(a);
  const std::optional<i64> against = number(s, b);
  if (against == 0 ? predicate == Predicate::slt || predicate == Predicate::sge
                   : against == -1 && (predicate == Predicate::sgt || predicate == Predicate::sle)) {
    branch_on_bit(s, a, type.bits() - 1, predicate == Predicate::slt || predicate == Predicate::sle, target);
    return true;
  }
  if (against != 0 || !is_equality(predicate)) return false;
  if (is_masking(s, a)) {
    const ir::Inst& mask = s[s[a][1]];
    if (mask.op() != Op::constant || !std::has_single_bit(mask.bits())) return false;
    branch_on_bit(s, s[a][0], floor_log2(mask.bits()), predicate == Predicate::ne, target);
    return true;
  }
  s.emit(sized(predicate == Predicate::eq ? CBZW : CBNZW, type), zero_extended(s, a), target);
  return true;
}

void branch_if(Selector& s, Value condition, ir::BlockId block) {
  const Operand target = Operand::block(block);
  bool holds = true;
  if (is_negation(s, condition) && s.is_in_block(condition)) {
    condition = s[condition][0];
    holds = false;
  }
  if (!is_condition(s, condition) || !can_repeat(s, condition)) return branch_on_bit(s, condition, 0, holds, target);
  const ir::Inst& inst = s[condition];
  if (inst.op() == Op::icmp &&
      try_branch_on_register(s, holds ? inst.predicate() : inverse(inst.predicate()), inst[0], inst[1], target))
    return;
  const Condition flags = set_flags(s, condition, 0);
  s.emit(BCC, holds ? flags : !flags, target);
}

// Choices.

// The operand that is taken if the condition fails, and what the instruction does to it on the way.
struct Alternative {
  Opcode opcode;
  Value value;  // None for zero.
};

std::optional<Alternative> as_alternative(const Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  if (s.source.is_constant(value, 1)) return Alternative{CSINCW, {}};
  if (number(s, value) == -1) return Alternative{CSINVW, {}};
  if (inst.has(ir::OpInfo::leaf) || inst.type().bits() < 32 || !s.can_fold(value)) return {};
  if ((inst.op() == Op::add || inst.op() == Op::ptr_add) && s.is_constant(inst[1], 1))
    return Alternative{CSINCW, inst[0]};
  if (inst.op() == Op::bit_xor && s.is_constant(inst[1], -1)) return Alternative{CSINVW, inst[0]};
  if (inst.op() == Op::sub && s.is_constant(inst[0], 0)) return Alternative{CSNEGW, inst[1]};
  return {};
}

void choose_integer(Selector& s, Condition holds, Value if_true, Value if_false) {
  const ir::Type type = s.type(if_true);
  const auto choose = [&](Condition condition, Value plain, Alternative other) {
    const Operand second = other.value ? or_zero(s, other.value) : zero_register;
    s.produce(sized(other.opcode, type), or_zero(s, plain), second, condition);
  };
  const auto is_next = [&](Value a, Value b) {
    return s.op(a) == Op::constant && s.op(b) == Op::constant && s[a].bits() + 1 == s[b].bits();
  };
  if (is_next(if_true, if_false)) return choose(holds, if_true, {CSINCW, if_true});
  if (is_next(if_false, if_true)) return choose(!holds, if_false, {CSINCW, if_false});
  if (const auto other = as_alternative(s, if_false)) return choose(holds, if_true, *other);
  if (const auto other = as_alternative(s, if_true)) return choose(!holds, if_false, *other);
  choose(holds, if_true, {CSELW, if_false});
}

}  // namespace

Condition compare_integers(Selector& s, Predicate predicate, Value a, Value b) {
  if (s.op(a) == Op::constant && s.op(b) != Op::constant) return compare_integers(s, swapped(predicate), b, a);
  if (s.op(b) == Op::constant)
    if (const std::optional<Condition> holds = compare_with_constant(s, predicate, a, s[b])) return *holds;
  if (s.type(a).bits() < 32) {
    compare_narrow(s, a, b, is_signed(predicate));
  } else if (!try_subtraction(s, a, b) && !try_altered(s, a, b)) {
    if (try_subtraction(s, b, a) || try_altered(s, b, a)) return condition_for(swapped(predicate));
    s.emit(sized(CMPWrr, s.type(a)), a, b);
  }
  return condition_for(predicate);
}

Condition set_flags(Selector& s, Value condition) { return set_flags(s, condition, 0); }

bool is_condition(const Selector& s, Value value) {
  const auto is_test = [&](Op op) {
    return op == Op::icmp || op == Op::fcmp || (op >= Op::uadd_overflow && op <= Op::ssub_overflow);
  };
  if (is_negation(s, value)) return is_test(s.op(s[value][0])) && s.can_fold(s[value][0]);
  return is_test(s.op(value)) || as_chain(s, value);
}

void select_conditional_branch(Selector& s, Value branch) {
  branch_if(s, s[branch][0], s.successor(0));
  s.jump(s.successor(1));
}

void select_choice(Selector& s, Value select) {
  const ir::Inst& inst = s[select];
  const Condition holds = set_flags(s, inst[0]);
  switch (s.class_of(inst.type())) {
    case gpr: return choose_integer(s, holds, inst[1], inst[2]);
    case fpr: return s.produce(inst.type().bits() == 64 ? FCSELD : FCSELS, inst[1], inst[2], holds);
    default:
      const VReg mask = s.compute(vec, DUP_B, s.compute(gpr, CSETMW, holds));
      return s.produce(VBSL, mask, inst[1], inst[2], shape_16b);
  }
}

}  // namespace lathe::aarch64
