// Division by a constant as a multiplication by its reciprocal, after Granlund and Montgomery, "Division by
// invariant integers using multiplication" (1994).

#include "legalize/expand.h"
#include "legalize/term.h"

namespace lathe::legalize {

using namespace ir;

namespace {

__extension__ using u128 = unsigned __int128;

// floor(x * factor / 2^(width + shift)) is floor(x / divisor). The factor has up to `width + 1` bits.
struct Reciprocal {
  u128 factor;
  u32 shift;
};

// For dividends up to 2^precision. `divisor` is below 2^(width - 1), and is not a power of two.
Reciprocal reciprocal(u64 divisor, u32 width, u32 precision) {
  u32 shift = floor_log2(divisor) + 1;
  const u128 scale = u128{1} << (width + shift);
  u128 low = scale / divisor;
  u128 high = (scale + (scale >> precision)) / divisor;
  for (; shift > 0 && low / 2 < high / 2; --shift) {
    low /= 2;
    high /= 2;
  }
  return {high, shift};
}

// The inverse of an odd number modulo 2^64. Each of Newton's steps doubles the bits that are right.
u64 modular_inverse(u64 odd) {
  u64 inverse = odd;
  for (u32 step = 0; step < 5; ++step) inverse *= 2 - odd * inverse;
  return inverse;
}

Term exact_quotient(bool is_signed, Term x, u64 divisor) {
  const u32 zeros = std::countr_zero(divisor);
  const u64 odd = is_signed ? sign_extend(divisor, x.width()) >> zeros : divisor >> zeros;
  const Term shifted = is_signed ? x.ashr(zeros) : x >> zeros;
  return odd == 1 ? shifted : shifted * modular_inverse(odd);
}

// One multiplication in `wide`, which has room for the whole product but for a factor of `width + 1` bits.
Term widened_quotient(Term x, Reciprocal by, Type wide) {
  const u32 shift = x.width() + by.shift;
  const Term extended = x.zext(wide);
  if (by.factor >> (wide.bits() - x.width()) == 0) return (extended * by.factor >> shift).zext(x.type());
  return extended.apply(Op::umul_high, extended.constant(by.factor << (wide.bits() - shift))).zext(x.type());
}

Term unsigned_quotient(Term x, u64 divisor, Type wide) {
  const u32 width = x.width();
  if (std::has_single_bit(divisor)) return x >> floor_log2(divisor);
  if (divisor >> (width - 1)) return x.is(Predicate::uge, divisor).zext(x.type());
  auto high_product = [](Term a, Reciprocal by) { return a.apply(Op::umul_high, a.constant(by.factor)); };
  const Reciprocal whole = reciprocal(divisor, width, width);
  if (!wide.is_void()) return widened_quotient(x, whole, wide);
  if (whole.factor >> width == 0) return high_product(x, whole) >> whole.shift;
  if (const u32 zeros = std::countr_zero(divisor)) {
    const Reciprocal odd = reciprocal(divisor >> zeros, width, width - zeros);
    return high_product(x >> zeros, odd) >> odd.shift;
  }
  const Term partial = high_product(x, whole);
  return (((x - partial) >> 1) + partial) >> (whole.shift - 1);
}

// Adds 2^shift - 1 to a negative dividend, so that shifting it rounds towards zero.
Term bias_towards_zero(Term x, u32 shift) { return x + (x.ashr(shift - 1) >> (x.width() - shift)); }

Term signed_quotient(Term x, u64 magnitude, Type wide) {
  const u32 width = x.width();
  if (magnitude == 1) return x;
  if (std::has_single_bit(magnitude)) return bias_towards_zero(x, floor_log2(magnitude)).ashr(floor_log2(magnitude));
  const Reciprocal by = reciprocal(magnitude, width, width - 1);
  if (!wide.is_void()) return (x.sext(wide) * by.factor).ashr(width + by.shift).zext(x.type()) + (x >> (width - 1));
  Term product = x.apply(Op::smul_high, x.constant(by.factor));
  if (by.factor >> (width - 1)) product = product + x;
  return product.ashr(by.shift) + (x >> (width - 1));
}

}  // namespace

Value divide_by_constant(Builder& build, const Inst& inst, u64 divisor, Type wide) {
  const Term x(build, inst[0]);
  const i64 signed_divisor = sign_extend(divisor, x.width());
  const u64 magnitude = signed_divisor < 0 ? -static_cast<u64>(signed_divisor) : divisor;
  switch (inst.op()) {
    case Op::udiv:
      return inst.flags() & flag::exact ? exact_quotient(false, x, divisor) : unsigned_quotient(x, divisor, wide);
    case Op::urem:
      return std::has_single_bit(divisor) ? x & (divisor - 1) : x - unsigned_quotient(x, divisor, wide) * divisor;
    case Op::sdiv:
      if (inst.flags() & flag::exact) return exact_quotient(true, x, divisor);
      return signed_divisor < 0 ? -signed_quotient(x, magnitude, wide) : signed_quotient(x, magnitude, wide);
    case Op::srem:
      if (magnitude == 1) return x.constant(0);
      if (std::has_single_bit(magnitude)) return x - (bias_towards_zero(x, floor_log2(magnitude)) & -magnitude);
      return x - signed_quotient(x, magnitude, wide) * magnitude;
    default: return {};
  }
}

}  // namespace lathe::legalize
