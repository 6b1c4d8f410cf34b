// Floating-point operations in terms of simpler ones, and of integer operations on their bits.

#include "legalize/expand.h"
#include "legalize/float_format.h"
#include "legalize/term.h"

namespace lathe::legalize {

using namespace ir;
using enum Predicate;

namespace {

Term is_nan(Term a) { return a.is(f_uno, a); }
Term power(Term like, i32 exponent, bool is_negative = false) {
  return like.wrap(power_of_two(like.builder(), like.type(), exponent, is_negative));
}

template <typename Change>
Term change_bits(Term a, Change change) {
  return change(a.as_integer()).bitcast(a.type());
}

// The bits of llvm.is.fpclass's mask.
namespace float_class {
constexpr u32 signaling_nan = 1 << 0;
constexpr u32 quiet_nan = 1 << 1;
constexpr u32 negative_infinity = 1 << 2;  // Then normal, subnormal and zero; then the same, positive, in reverse.
constexpr u32 positive_infinity = 1 << 9;
}  // namespace float_class

// Without their sign, the classes are consecutive ranges of bit patterns. So each run of wanted classes is one test.
Term classify(Term a, u32 wanted) {
  const FloatFormat format = FloatFormat::of(a.type());
  const Term bits = a.as_integer();
  const Term magnitude = bits & bits.signed_max();
  const u32 top = format.exponent_position;
  const u32 fraction_bits = format.precision - 1;
  const Term infinity = bits.mask(fraction_bits, bits.width() - 1 - fraction_bits);
  // Where zero, subnormal, normal, infinite, signalling and quiet begin, and where the last ends.
  auto start = [&](u32 range) {
    switch (range) {
      case 0:
      case 1: return bits.constant(range);
      case 2: return bits.mask(top, 1);
      case 3: return infinity;
      case 4: return infinity + 1;
      case 5: return bits.mask(fraction_bits - 1, bits.width() - fraction_bits);
      default: return bits.sign_bit();
    }
  };
  const Term never = a.wrap(a.builder().constant(a.type().with_element(types::i1), 0));
  auto within = [&](u32 ranges) {
    Term found = never;
    while (ranges) {
      const u32 first = std::countr_zero(ranges);
      const u32 end = first + std::countr_one(ranges >> first);
      const Term test = end == 6     ? magnitude.is(uge, start(first))
                        : first == 0 ? magnitude.is(ult, start(end))
                                     : magnitude.is(uge, start(first)) & magnitude.is(ult, start(end));
      found = Value(found) == Value(never) ? test : found | test;
      ranges &= ~low_mask(end);
    }
    return found;
  };

  u32 positive = (wanted & (float_class::signaling_nan | float_class::quiet_nan)) << 4;
  u32 negative = positive;
  for (u32 range = 0; range < 4; ++range) {
    if (wanted & float_class::negative_infinity << (3 - range)) negative |= 1 << range;
    if (wanted & float_class::positive_infinity >> (3 - range)) positive |= 1 << range;
  }
  Term found = within(positive);
  if (negative != positive) found = bits.is_negative().select(within(negative), found);
  if (!format.has_integer_bit()) return found;
  // An integer bit that disagrees with the exponent makes a NaN, as in glibc and LLVM.
  const Term is_invalid = (bits & bits.mask(top - 1, 1)).is(eq, 0) ^ magnitude.is(ult, start(2));
  const u32 nans = float_class::signaling_nan | float_class::quiet_nan;
  return (wanted & nans) == nans ? found | is_invalid : found & ~is_invalid;
}

// minnum and maxnum: a NaN gives way to the other operand.
Term pick_number(Predicate better, Term a, Term b, u32 flags) {
  const Term picked = b.is(better, a).select(b, a);
  return flags & flag::no_nans ? picked : is_nan(a).select(b, picked);
}

// minimum and maximum: a NaN wins, and -0 is less than +0.
Term pick_extreme(Predicate better, Term a, Term b, u32 flags) {
  Term picked = a.is(better, b).select(a, b);
  if (!(flags & flag::no_signed_zeros)) {
    const Term merged = a.as_integer().apply(better == f_olt ? Op::bit_or : Op::bit_and, b.as_integer());
    picked = a.is(f_oeq, b).select(merged.bitcast(a.type()), picked);
  }
  return flags & flag::no_nans ? picked : is_nan(a).select(a, picked);
}

Term round_half_away(Term a) {
  const Term whole = a.apply(Op::ftrunc);
  const Term rounds_away = a.apply(Op::fsub, whole).apply(Op::fabs).is(f_oge, power(a, -1));
  return whole.apply(Op::fadd, rounds_away.select(power(a, 0), a.constant(0)).apply(Op::copysign, a));
}

// A bound too large for the float is infinity, which is right: no finite value passes it.
Term saturate(bool is_signed, Term a, Type to) {
  const u32 magnitude_bits = to.element_bits() - is_signed;
  const Term converted = a.cast(is_signed ? Op::fptosi : Op::fptoui, to);
  const Term zero = converted.constant(0);
  const Term is_large = a.is(f_oge, power(a, magnitude_bits));
  if (!is_signed) return is_large.select(zero.ones(), a.is(f_ule, a.constant(0)).select(zero, converted));
  const Term bounded = a.is(f_ole, power(a, magnitude_bits, true)).select(zero.sign_bit(), converted);
  return is_nan(a).select(zero, is_large.select(zero.signed_max(), bounded));
}

// Subtracts before converting, so that no exception is raised that the conversion itself would not raise.
Term to_unsigned(Term a, Type to) {
  const Term half_range = power(a, to.element_bits() - 1);
  const Term is_large = a.is(f_oge, half_range);
  const Term reduced = a.apply(Op::fsub, is_large.select(half_range, a.constant(0)));
  return reduced.cast(Op::fptosi, to) ^ is_large.zext(to) << (to.element_bits() - 1);
}

// Halves a large value, keeping its last bit sticky so that it rounds as it would have.
Term from_unsigned(Term a, Type to) {
  const Term is_large = a.is_negative();
  const Term converted = is_large.select(a >> 1 | (a & 1), a).cast(Op::sitofp, to);
  return is_large.select(converted.apply(Op::fadd, converted), converted);
}

}  // namespace

Value expand_float(Builder& build, const Inst& inst) {
  const Term a(build, inst[0]);
  const Term b(build, inst[1]);
  switch (inst.op()) {
    case Op::fneg: return change_bits(a, [](Term bits) { return bits ^ bits.sign_bit(); });
    case Op::fabs: return change_bits(a, [](Term bits) { return bits & bits.signed_max(); });
    case Op::copysign:
      return change_bits(a, [&](Term bits) { return (bits & bits.signed_max()) | (b.as_integer() & bits.sign_bit()); });
    case Op::is_fpclass: return classify(a, inst.payload());
    case Op::fmuladd: return a.apply(Op::fmul, b).apply(Op::fadd, inst[2]);
    case Op::minnum: return pick_number(f_olt, a, b, inst.flags());
    case Op::maxnum: return pick_number(f_ogt, a, b, inst.flags());
    case Op::minimum: return pick_extreme(f_olt, a, b, inst.flags());
    case Op::maximum: return pick_extreme(f_ogt, a, b, inst.flags());
    case Op::round: return round_half_away(a);
    case Op::fptosi_sat:
    case Op::fptoui_sat: return saturate(inst.op() == Op::fptosi_sat, a, inst.type());
    case Op::fptoui: return to_unsigned(a, inst.type());
    case Op::uitofp: return from_unsigned(a, inst.type());
    default: return {};
  }
}

}  // namespace lathe::legalize
