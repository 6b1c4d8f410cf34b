// Data processing on core registers: sums, logic, shifts and bit fields.
//
// The flags are shaped for conditions.cpp: a subtraction's C is an `icmp uge` and its V an `ssub_overflow`, both of
// its operands.

#include "lift/semantics/lifter.h"

namespace lathe::lift {
namespace {

using namespace ir;
using arm::OperandType;
using arm::Shift;
using enum Predicate;

// ---- The shifter

Term bit(Term a, u32 number) { return number == a.width() - 1 ? a.is_negative() : (a & u64{1} << number).is(ne, 0); }

// `amount` is from 1 to 32, or 0 for `rrx`. With `sets_carry`, the last bit out goes to C.
Term shift_by_constant(Lifter& lifter, Term a, Shift kind, u32 amount, bool sets_carry) {
  const auto shift = [&] {
    if (kind == Shift::lsl) return a << amount;
    if (kind != Shift::ror) return shift_right(a, amount, kind == Shift::asr);
    return amount ? a.apply(Op::rotr, a.constant(amount)) : lifter.read(flag_c).zext(types::i32) << 31 | a >> 1;
  };
  const Term result = shift();
  if (sets_carry) lifter.set_flag(flag_c, [&] { return bit(a, kind == Shift::lsl ? 32 - amount : amount - !!amount); });
  return result;
}

// In 64 bits, no amount up to 33 is too large.
Term last_bit_out(Term a, Shift kind, Term amount, Term result) {
  if (kind == Shift::ror) return result.is_negative();
  const Term wide = a.extend(kind == Shift::asr, types::i64);
  const Term bounded = amount.apply(Op::umin, amount.constant(33)).zext(types::i64);
  return kind == Shift::lsl ? bit(wide << bounded, 32) : bit(wide << 1 >> bounded, 0);
}

// The amount is a register's low byte, and so may exceed the width.
Term shift_by_register(Lifter& lifter, Term a, Shift kind, Term distance, bool sets_carry) {
  const Term amount = distance & 255;
  const auto shift = [&] {
    if (kind == Shift::ror) return a.apply(Op::rotr, distance);
    if (kind == Shift::asr) return a.apply(Op::ashr, amount.apply(Op::umin, amount.constant(31)));
    const Term moved = kind == Shift::lsl ? a << amount : a >> amount;
    return amount.is(ult, 32).select(moved, a.constant(0));
  };
  const Term result = shift();
  if (!sets_carry) return result;
  lifter.set_flag(flag_c, [&] {
    const Value old = lifter.processor.read_to_merge(flag_c, types::i1);
    return amount.is(eq, 0).select(old, last_bit_out(a, kind, amount, result));
  });
  return result;
}

// The last operand of data processing, whose first register, if it has any, is at `place`.
Term flexible_operand(Lifter& lifter, u32 place, bool sets_carry = false) {
  if (place == lifter.register_count()) {
    const u32 value = lifter.immediate();
    if (sets_carry && lifter.inst.rotates_immediate())
      lifter.set_flag(flag_c, [&] { return lifter.truth(value >> 31); });
    return lifter.word(value);
  }
  const Term a = lifter.core(place);
  if (const std::optional<u32> kind = lifter.find(OperandType::shifter))
    return shift_by_register(lifter, a, static_cast<Shift>(*kind), lifter.core(place + 1), sets_carry);
  const u32 shift = lifter.find(OperandType::shift).value_or(0);
  return shift ? shift_by_constant(lifter, a, arm::shift_kind(shift), arm::shift_amount(shift), sets_carry) : a;
}

// ---- Results

// With the pc as its destination, an `s` does not mean the usual flags.
bool sets_own_flags(const Lifter& lifter) { return lifter.sets_flags() && lifter.reg(0) != arm::pc; }

void set_result(Lifter& lifter, Term result) {
  if (lifter.reg(0) != arm::pc) return lifter.set(0, result);
  if (lifter.sets_flags()) return return_from_exception(lifter, result);
  lifter.set(0, lifter.inst.is_thumb ? result | 1 : result);  // Only A32 can change the mode this way.
}

void set_logical_result(Lifter& lifter, Term result) {
  if (sets_own_flags(lifter)) lifter.describe(result);
  set_result(lifter, result);
}

// ---- Logic and shifts

Term combine(Op op, Term a, Term b, bool inverts) { return a.apply(op, inverts ? ~b : b); }

template <Op op, bool inverts = false>
void logic(Lifter& lifter) {
  const Term a = lifter.core(1);
  set_logical_result(lifter, combine(op, a, flexible_operand(lifter, 2, sets_own_flags(lifter)), inverts));
}

template <Op op>
void test(Lifter& lifter) {
  const Term a = lifter.core(0);
  lifter.describe(a.apply(op, flexible_operand(lifter, 1, true)));
}

template <bool inverts>
void move(Lifter& lifter) {
  if (lifter.inst.opcode == arm::JUMP) return lifter.write(arm::pc, lifter.core(0) | lifter.inst.is_thumb);
  const Term a = flexible_operand(lifter, 1, sets_own_flags(lifter));
  set_logical_result(lifter, inverts ? ~a : a);
}

template <Shift kind>
void shift(Lifter& lifter) {
  const Term a = lifter.core(1);
  const bool sets_carry = sets_own_flags(lifter);
  set_logical_result(lifter,
                     lifter.register_count() == 3
                         ? shift_by_register(lifter, a, kind, lifter.core(2), sets_carry)
                         : shift_by_constant(lifter, a, kind, lifter.find(OperandType::imm).value_or(0), sets_carry));
}

// ---- Sums

std::optional<u32> constant_value(Term a) {
  const Inst& inst = a.builder()[a];
  return inst.op() == Op::constant ? std::optional<u32>(inst.bits()) : std::nullopt;
}

// Sets N, C and V for `result`, which is a - b.
void describe_order(Lifter& lifter, Term a, Term b, Term result) {
  const bool is_zero = lifter.build.function().is_constant(b, 0);
  lifter.set_flag(flag_n, [&] { return result.is_negative(); });
  lifter.set_flag(flag_c, [&] { return a.is(uge, b); });
  lifter.set_flag(flag_v, [&] { return is_zero ? lifter.truth(false) : a.overflows(Op::ssub_overflow, b); });
}

// A result that is kept is the cheaper thing to test for zero.
void describe_difference(Lifter& lifter, Term a, Term b, Term result, bool is_kept) {
  describe_order(lifter, a, b, result);
  lifter.set_flag(flag_z, [&] { return is_kept ? result.is(eq, 0) : a.is(eq, b); });
}

// Adding a constant sets the flags as subtracting its negation does, unless it is its own negation.
void describe_sum(Lifter& lifter, Term a, Term b, Term result, bool is_kept) {
  if (const std::optional<u32> value = constant_value(b); value && *value != -*value)
    return describe_difference(lifter, a, lifter.word(-*value), result, is_kept);
  lifter.describe(result);
  lifter.set_flag(flag_c, [&] { return result.is(ult, a); });
  lifter.set_flag(flag_v, [&] { return a.overflows(Op::sadd_overflow, b); });
}

void add(Lifter& lifter) {
  const Term a = lifter.core(1);
  const Term b = flexible_operand(lifter, 2);
  const Term result = a + b;
  if (sets_own_flags(lifter)) describe_sum(lifter, a, b, result, true);
  set_result(lifter, result);
}

template <bool is_reversed>
void subtract(Lifter& lifter) {
  Term a = lifter.core(1);
  Term b = flexible_operand(lifter, 2);
  if (is_reversed) std::swap(a, b);
  const Term result = a - b;
  if (sets_own_flags(lifter)) describe_difference(lifter, a, b, result, true);
  set_result(lifter, result);
}

template <bool is_negated>
void compare(Lifter& lifter) {
  const Term a = lifter.core(0);
  const Term b = flexible_operand(lifter, 1);
  is_negated ? describe_sum(lifter, a, b, a + b, false) : describe_difference(lifter, a, b, a - b, false);
}

// For `result`, which is a + b + carry.
void describe_sum_with_carry(Lifter& lifter, Term a, Term b, Term carry, Term result) {
  lifter.describe(result);
  lifter.set_flag(flag_c, [&] { return bit(a.zext(types::i64) + b.zext(types::i64) + carry.zext(types::i64), 32); });
  lifter.set_flag(flag_v, [&] { return ((result ^ a) & (result ^ b)).is_negative(); });
}

void add_with_carry(Lifter& lifter) {
  const Term a = lifter.core(1);
  const Term b = flexible_operand(lifter, 2);
  const Term carry = lifter.read(flag_c);
  const Term result = a + b + carry.zext(types::i32);
  if (sets_own_flags(lifter)) describe_sum_with_carry(lifter, a, b, carry, result);
  set_result(lifter, result);
}

// After a subtraction of the low words, all flags but Z are those of one subtraction of double words.
void describe_difference_with_carry(Lifter& lifter, Term a, Term b, Term carry, Term result) {
  const Inst low = lifter.build[carry];
  const bool follows_subtraction = low.op() == Op::icmp && lifter.build.type(low[0]) == types::i32 &&
                                   (low.predicate() == uge || low.predicate() == ule);
  if (!follows_subtraction) return describe_sum_with_carry(lifter, a, ~b, carry, result);
  const bool is_swapped = low.predicate() == ule;
  const Term wide_a = Lifter::join(lifter.wrap(low[is_swapped]), a);
  const Term wide_b = Lifter::join(lifter.wrap(low[!is_swapped]), b);
  describe_order(lifter, wide_a, wide_b, wide_a - wide_b);
  lifter.set_flag(flag_z, [&] { return result.is(eq, 0); });
}

template <bool is_reversed>
void subtract_with_carry(Lifter& lifter) {
  Term a = lifter.core(1);
  Term b = flexible_operand(lifter, 2);
  if (is_reversed) std::swap(a, b);
  const Term carry = lifter.read(flag_c);
  const Term borrow = (~carry).zext(types::i32);
  const Term result = a - b - borrow;
  if (sets_own_flags(lifter)) describe_difference_with_carry(lifter, a, b, carry, result);
  set_result(lifter, result);
}

// ---- Bits and bytes

// Replaces the bits of the first register that are in `mask`.
void merge(Lifter& lifter, u32 mask, Term bits) {
  const Term old = lifter.wrap(lifter.processor.read_to_merge(lifter.reg(0), types::i32));
  lifter.set(0, (old & ~mask) | bits);
}

u32 field_mask(const Lifter& lifter) { return low_mask(lifter.immediate(1)) << lifter.immediate(0); }

void insert_field(Lifter& lifter) {
  merge(lifter, field_mask(lifter), lifter.core(1) << lifter.immediate(0) & field_mask(lifter));
}

void extract_signed_field(Lifter& lifter) {
  const u32 spare = 32 - lifter.immediate(1);
  lifter.set(0, (lifter.core(1) << (spare - lifter.immediate(0))).ashr(spare));
}

template <Op op>
void unary(Lifter& lifter) {
  lifter.set(0, lifter.core(1).apply(op));
}

constexpr Operation operations[] = {
    {"and", logic<Op::bit_and>},
    {"bic", logic<Op::bit_and, true>},
    {"orr", logic<Op::bit_or>},
    {"orn", logic<Op::bit_or, true>},
    {"eor", logic<Op::bit_xor>},
    {"tst", test<Op::bit_and>},
    {"teq", test<Op::bit_xor>},
    {"mov", move<false>},
    {"mvn", move<true>},
    {"lsl", shift<Shift::lsl>},
    {"lsr", shift<Shift::lsr>},
    {"asr", shift<Shift::asr>},
    {"ror", shift<Shift::ror>},
    {"rrx", shift<Shift::ror>},

    {"add", add},
    {"sub", subtract<false>},
    {"rsb", subtract<true>},
    {"cmp", compare<false>},
    {"cmn", compare<true>},
    {"adc", add_with_carry},
    {"sbc", subtract_with_carry<false>},
    {"rsc", subtract_with_carry<true>},

    {"movw", [](Lifter& l) { l.set(0, l.word(l.immediate())); }},
    {"movt", [](Lifter& l) { merge(l, 0xffff0000, l.word(l.immediate() << 16)); }},
    {"bfc", [](Lifter& l) { merge(l, field_mask(l), l.word(0)); }},
    {"bfi", insert_field},
    {"ubfx", [](Lifter& l) { l.set(0, l.core(1) >> l.immediate(0) & low_mask(l.immediate(1))); }},
    {"sbfx", extract_signed_field},
    {"clz", unary<Op::ctlz>},
    {"rbit", unary<Op::bitreverse>},
    {"rev", unary<Op::bswap>},
    {"rev16", [](Lifter& l) { l.set(0, l.core(1).apply(Op::bswap).apply(Op::rotr, l.word(16))); }},
    {"revsh", [](Lifter& l) { l.set(0, l.core(1).zext(types::i16).apply(Op::bswap).sext(types::i32)); }},
};

}  // namespace

constinit const Span<const Operation> arithmetic_operations = operations;

Term shifted_register(Lifter& lifter, u32 place) { return flexible_operand(lifter, place); }

}  // namespace lathe::lift
