// Integer operations that the target lacks, for their type or for any.
//
// In order of preference an operation is done in a wider type that has it, expanded into simpler ones, left to
// libgcc, or done in a loop.

#include <algorithm>
#include <utility>

#include "legalize/expand.h"
#include "legalize/library.h"
#include "legalize/loop.h"
#include "legalize/lowering.h"
#include "support/error.h"

namespace lathe::legalize {

using namespace ir;
using enum Predicate;

namespace {

bool has_signed_operands(const Inst& inst) {
  switch (inst.op()) {
    case Op::sdiv:
    case Op::srem:
    case Op::ashr:
    case Op::smul_high:
    case Op::smul_overflow: return true;
    case Op::icmp: return is_signed(inst.predicate());
    default: return false;
  }
}

bool needs_whole_product(Op op) {
  return op == Op::umul_high || op == Op::smul_high || op == Op::umul_overflow || op == Op::smul_overflow;
}

// Does the operation in the type `wide`, which for one that needs the whole product is at least twice as wide.
Term promote(Builder& build, const Inst& inst, Type wide) {
  const Op op = inst.op();
  auto operand = [&](u32 index) { return Term(build, inst[index]).extend(has_signed_operands(inst), wide); };
  if (op == Op::select) return Term(build, inst[0]).select(operand(1), operand(2)).zext(inst.type());
  const Type narrow = build.type(inst[0]);
  const u32 extra = wide.bits() - narrow.bits();
  const Term a = operand(0);
  switch (op) {
    case Op::icmp: return a.is(inst.predicate(), operand(1));
    case Op::ctpop: return a.apply(op).zext(narrow);
    case Op::ctlz: return (a.apply(op, inst.flags()) - extra).zext(narrow);
    case Op::cttz: return (a | a.mask(narrow.bits(), 1)).apply(op, flag::zero_is_poison).zext(narrow);
    case Op::bswap:
    case Op::bitreverse: return (a.apply(op) >> extra).zext(narrow);
    case Op::umul_high:
    case Op::smul_high: return (a * operand(1) >> narrow.bits()).zext(narrow);
    case Op::umul_overflow:
    case Op::smul_overflow: {
      const Term product = a * operand(1);
      return product.is(ne, product.zext(narrow).extend(op == Op::smul_overflow, wide));
    }
    case Op::shl:
    case Op::lshr:
    case Op::ashr: return a.apply(op, Term(build, inst[1]).zext(wide)).zext(narrow);
    default: return a.apply(op, operand(1), inst.flags() & flag::exact).zext(narrow);
  }
}

// The narrowest type of at least `bits` bits in which the target has the operation, or void.
Type type_with(const Legality& legality, Op op, u32 bits) {
  // Arithmetic on 8 and 16 bits is nowhere faster than on 32.
  for (u32 width = std::max(32U, std::bit_ceil(bits)); width <= legality.limits.word.bits(); width *= 2)
    if (legality.has(op, Type::integer(width))) return Type::integer(width);
  return {};
}

// A divisor that is a constant of at most 64 bits, or 0.
u64 constant_divisor(const Function& function, const Inst& inst) {
  return function.op(inst[1]) == Op::constant ? function[inst[1]].bits() : 0;
}

// Restoring division, a bit at a time. The dividend leaves `bits` at the top as the quotient enters at the bottom.
Term divide_in_loop(bool wants_remainder, Term dividend, Term divisor) {
  Builder& build = dividend.builder();
  const Type type = dividend.type();
  Loop loop(build, {dividend, dividend.constant(0), build.constant(types::i32, type.bits())});
  const Term widened = loop[1] << 1 | loop[0].is_negative().zext(type);
  const Term fits = widened.is(uge, divisor);
  const Term bits = loop[0] << 1 | fits.zext(type);
  const Term remainder = fits.select(widened - divisor, widened);
  const Term steps_left = loop[2] - 1;
  loop.repeat_while(steps_left.is(ne, 0), {bits, remainder, steps_left});
  return wants_remainder ? remainder : bits;
}

Term divide_wide(Op op, Term a, Term b) {
  if (op == Op::udiv || op == Op::urem) return divide_in_loop(op == Op::urem, a, b);
  const Term magnitude = divide_in_loop(op == Op::srem, a.apply(Op::abs), b.apply(Op::abs));
  return (op == Op::srem ? a : a ^ b).is_negative().select(-magnitude, magnitude);
}

// An sdiv or srem, for a machine that divides only unsigned numbers.
Term divide_magnitudes(Op op, Term a, Term b) {
  const auto negated_if = [](Term sign, Term x) { return (x ^ sign) - sign; };
  const Term a_sign = a.sign_mask();
  const Term b_sign = b.sign_mask();
  const Term magnitude = negated_if(a_sign, a).apply(op == Op::srem ? Op::urem : Op::udiv, negated_if(b_sign, b));
  return negated_if(op == Op::srem ? a_sign : a_sign ^ b_sign, magnitude);
}

Term call_arithmetic(Op op, Term a, Term b) {
  const IntegerNames names = op == Op::mul    ? LATHE_INTEGER_MODES("__mul", "3")
                             : op == Op::udiv ? LATHE_INTEGER_MODES("__udiv", "3")
                             : op == Op::sdiv ? LATHE_INTEGER_MODES("__div", "3")
                             : op == Op::urem ? LATHE_INTEGER_MODES("__umod", "3")
                                              : LATHE_INTEGER_MODES("__mod", "3");
  const bool is_unsigned = op == Op::udiv || op == Op::urem;
  return call_routine(a.builder(), {names[integer_mode(a.type())], a.type(), is_unsigned}, {a, b});
}

// An unsigned division or remainder of more than 64 bits by a power of two, or none.
Value divide_by_wide_power(Builder& build, const Inst& inst) {
  if (build[inst[1]].op() != Op::wide_constant || has_signed_operands(inst)) return {};
  u32 ones = 0;
  u32 shift = 0;
  for (const u64 word : build.function().wide_words(build[inst[1]])) {
    if (ones == 0) shift += std::countr_zero(word);
    ones += std::popcount(word);
  }
  if (ones != 1) return {};
  const Term a(build, inst[0]);
  return inst.op() == Op::udiv ? a >> shift : a & a.mask(0, shift);
}

Value lower_division(Builder& build, const Legality& legality, const Inst& inst) {
  const Type type = inst.type();
  const Term a(build, inst[0]);
  const Term b(build, inst[1]);
  const Type word = build.function().size_type();  // As libgcc has it, even where register pairs hold wider integers.
  if (has_cheaper_division(legality, build.function(), inst, build.is_optimizing())) {
    const Type wide = 2 * type.bits() <= word.bits() ? word : types::none;
    return divide_by_constant(build, inst, constant_divisor(build.function(), inst), wide);
  }
  if (const Value shifted = divide_by_wide_power(build, inst)) return shifted;
  if (type.bits() > 2 * word.bits()) return divide_wide(inst.op(), a, b);
  if (has_signed_operands(inst) && legality.has(Op::udiv, type)) return divide_magnitudes(inst.op(), a, b);
  const Type wide = legality.container(std::max(32U, type.bits()));
  return wide != type ? promote(build, inst, wide) : call_arithmetic(inst.op(), a, b);
}

// Multiplies the magnitudes in halves, which takes about half the work of the whole product.
Term product_overflows(bool is_signed, Term a, Term b) {
  const Term x = is_signed ? a.apply(Op::abs) : a;
  const Term y = is_signed ? b.apply(Op::abs) : b;
  const Type half = Type::integer(a.width() / 2);
  const Term x_low = x.zext(half), x_high = (x >> half.bits()).zext(half);
  const Term y_low = y.zext(half), y_high = (y >> half.bits()).zext(half);
  const Term cross = x_high * y_low + x_low * y_high;  // One term is zero, or else it overflows anyway.
  const Term overflows = (x_high.is(ne, 0) & y_high.is(ne, 0)) | x_high.overflows(Op::umul_overflow, y_low) |
                         x_low.overflows(Op::umul_overflow, y_high) |
                         cross.overflows(Op::uadd_overflow, x_low.apply(Op::umul_high, y_low));
  if (!is_signed) return overflows;
  return overflows | (x * y).is(ugt, a.signed_max() + (a ^ b).is_negative().zext(a.type()));
}

Value lower_whole_product(Builder& build, const Legality& legality, const Inst& inst) {
  const Type type = build.type(inst[0]);
  const u32 word = legality.limits.word.bits();
  const bool is_test = inst.op() == Op::umul_overflow || inst.op() == Op::smul_overflow;
  if (type.bits() == word) return expand_integer(build, inst);
  if (type.bits() == 2 * word && is_test)
    return product_overflows(inst.op() == Op::smul_overflow, {build, inst[0]}, {build, inst[1]});
  if (2 * type.bits() > Type::max_integer_bits) return expand_integer(build, inst);
  return promote(build, inst, legality.container(std::max(32U, 2 * type.bits())));
}

Value lower_bit_operation(Builder& build, const Legality& legality, const Inst& inst) {
  const Type type = inst.type();
  const Term a(build, inst[0]);
  if (const Type wide = type_with(legality, inst.op(), type.bits()); !wide.is_void()) return promote(build, inst, wide);
  if (const Type wide = legality.container(type.bits()); wide != type) return promote(build, inst, wide);
  if (inst.op() != Op::bitreverse || type.bits() <= legality.limits.word.bits()) return expand_integer(build, inst);

  Term reversed = a.apply(Op::bswap);
  for (const auto& [length, pattern] : {std::pair<u32, u64>{4, 0x0f}, {2, 0x33}, {1, 0x55}}) {
    const Vec<u64> words(build.function().arena(), (type.bits() + 63) / 64, pattern * 0x0101010101010101);
    const Value mask = build.wide_constant(type, words);
    reversed = (reversed & mask) << length | (reversed >> length & mask);
  }
  return reversed;
}

}  // namespace

bool has_cheaper_division(const Legality& legality, const Function& function, const Inst& inst, bool is_optimizing) {
  const u64 divisor = constant_divisor(function, inst);
  if (divisor == 0 || inst.type().bits() < 8) return false;
  if (std::has_single_bit(divisor)) return true;
  if (!is_optimizing || !legality.has_scalar(inst.type()) || !legality.limits.has_multiplier) return false;
  // The upper half of a product takes some fifteen instructions on a machine that has only the lower.
  const Type word = legality.limits.word;
  return inst.type() != word || legality.has(Op::umul_high, word) || !legality.has(Op::udiv, word) ||
         inst.flags() & flag::exact;
}

Value lower_integer(Builder& build, const Legality& legality, const Inst& inst) {
  const Op op = inst.op();
  const Type type = op == Op::select ? inst.type() : build.type(inst[0]);
  if (is_division(op)) return lower_division(build, legality, inst);
  if (needs_whole_product(op)) return lower_whole_product(build, legality, inst);
  switch (op) {
    case Op::ctpop:
    case Op::ctlz:
    case Op::cttz:
    case Op::bswap:
    case Op::bitreverse: return lower_bit_operation(build, legality, inst);
    case Op::rotl:
    case Op::rotr:
      if (const Op funnel = op == Op::rotl ? Op::fshl : Op::fshr; legality.has(funnel, type))
        return build.ternary(funnel, type, inst[0], inst[0], inst[1]);
      break;
    case Op::fshl:
    case Op::fshr:
      if (const Op rotate = op == Op::fshl ? Op::rotl : Op::rotr; inst[0] == inst[1] && legality.has(rotate, type))
        return build.binary(rotate, inst[0], inst[2]);
      break;
    default: break;
  }
  if (const Value expanded = expand_integer(build, inst)) return expanded;
  if (const Type wide = type_with(legality, op, type.bits() + 1); !wide.is_void()) return promote(build, inst, wide);
  if (op != Op::mul) internal_error("the target cannot do '", op, "' on ", type);
  return type.bits() < 32 ? promote(build, inst, types::i32) : call_arithmetic(op, {build, inst[0]}, {build, inst[1]});
}

}  // namespace lathe::legalize
