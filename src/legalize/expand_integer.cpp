// Integer operations in terms of simpler ones. Most of the identities are from Warren's "Hacker's Delight".

#include "legalize/expand.h"
#include "legalize/term.h"

namespace lathe::legalize {

using namespace ir;
using enum Predicate;

namespace {

// Never shifts by the whole width, which would be poison.
Term funnel_shift(bool is_left, Term high, Term low, Term amount) {
  const u32 width = high.width();
  if (width == 1) return is_left ? high : low;
  if (const Inst& known = amount.builder()[amount]; known.op() == Op::constant) {
    const u32 bits = known.bits() % width;
    if (bits == 0) return is_left ? high : low;
    const u32 left = is_left ? bits : width - bits;
    return high << left | low >> (width - left);
  }
  const Term bits = std::has_single_bit(width) ? amount & (width - 1) : amount.apply(Op::urem, amount.constant(width));
  const Term rest = amount.constant(width - 1) - bits;
  return is_left ? high << bits | low >> 1 >> rest : high << 1 << rest | low >> bits;
}

Term unsigned_high_product(Term a, Term b) {
  const u32 half = a.width() / 2;
  const Term mask = a.mask(0, half);
  const Term a_low = a & mask, a_high = a >> half;
  const Term b_low = b & mask, b_high = b >> half;
  const Term first = a_high * b_low + (a_low * b_low >> half);
  const Term second = a_low * b_high + (first & mask);
  return a_high * b_high + (first >> half) + (second >> half);
}

Term signed_high_product(Term a, Term b) {
  return a.apply(Op::umul_high, b) - (a.sign_mask() & b) - (b.sign_mask() & a);
}

// The bound that a signed result has passed, if it should have had the sign of `a`.
Term signed_bound(Term a) { return a.sign_mask() ^ a.signed_max(); }

Term saturating_shift(bool is_signed, Term a, Term amount) {
  const Term shifted = a << amount;
  const Term is_exact = shifted.apply(is_signed ? Op::ashr : Op::lshr, amount).is(eq, a);
  return is_exact.select(shifted, is_signed ? signed_bound(a) : a.ones());
}

// Runs of `length` ones and as many zeros.
u64 alternating(u32 length) { return ~u64{0} / ((u64{1} << length) + 1); }

Term count_ones(Term a) {
  a = a - (a >> 1 & alternating(1));
  a = (a & alternating(2)) + (a >> 2 & alternating(2));
  a = (a + (a >> 4)) & alternating(4);
  if (a.width() == 8) return a;
  if (!a.type().is_vector()) return a * 0x0101010101010101 >> (a.width() - 8);
  for (u32 shift = 8; shift < a.width(); shift *= 2) a = a + (a >> shift);
  return a & 127;
}

Term count_leading_zeros(Term a) {
  for (u32 shift = 1; shift < a.width(); shift *= 2) a = a | a >> shift;
  return (~a).apply(Op::ctpop);
}

Term swap_neighbours(Term a, u32 length) {
  if (length * 2 == a.width()) return a << length | a >> length;
  return (a & alternating(length)) << length | (a >> length & alternating(length));
}

Term swap_bytes(Term a) {
  const u32 width = a.width();
  if (std::has_single_bit(width) && width <= 64) {
    for (u32 length = 8; length < width; length *= 2) a = swap_neighbours(a, length);
    return a;
  }
  Term swapped = a << (width - 8);
  for (u32 bit = 8; bit < width; bit += 8) swapped = swapped | (a >> bit & 255) << (width - 8 - bit);
  return swapped;
}

Term reverse_bits(Term a) {
  if (a.width() > 8) a = a.apply(Op::bswap);
  for (const u32 length : {4, 2, 1}) a = swap_neighbours(a, length);
  return a;
}

}  // namespace

Value expand_integer(Builder& build, const Inst& inst) {
  const Term a(build, inst[0]);
  const Term b(build, inst[1]);
  switch (inst.op()) {
    case Op::rotl:
    case Op::rotr: return funnel_shift(inst.op() == Op::rotl, a, a, b);
    case Op::fshl:
    case Op::fshr: return funnel_shift(inst.op() == Op::fshl, a, b, {build, inst[2]});
    case Op::smin: return a.is(slt, b).select(a, b);
    case Op::smax: return a.is(sgt, b).select(a, b);
    case Op::umin: return a.is(ult, b).select(a, b);
    case Op::umax: return a.is(ugt, b).select(a, b);
    case Op::abs: {
      if (!a.type().is_vector()) return a.is_negative().select(-a, a);
      const Term sign = a.sign_mask();
      return (a ^ sign) - sign;
    }
    case Op::umul_high: return unsigned_high_product(a, b);
    case Op::smul_high: return signed_high_product(a, b);
    case Op::uadd_sat: {
      const Term sum = a + b;
      return sum.is(ult, a).select(a.ones(), sum);
    }
    case Op::usub_sat: return a.is(ugt, b).select(a - b, a.constant(0));
    case Op::sadd_sat: return a.overflows(Op::sadd_overflow, b).select(signed_bound(a), a + b);
    case Op::ssub_sat: return a.overflows(Op::ssub_overflow, b).select(signed_bound(a), a - b);
    case Op::ushl_sat:
    case Op::sshl_sat: return saturating_shift(inst.op() == Op::sshl_sat, a, b);
    case Op::uadd_overflow: return (a + b).is(ult, a);
    case Op::usub_overflow: return a.is(ult, b);
    case Op::sadd_overflow: {
      const Term sum = a + b;
      return ((sum ^ a) & (sum ^ b)).is_negative();
    }
    case Op::ssub_overflow: return ((a ^ b) & ((a - b) ^ a)).is_negative();
    case Op::umul_overflow: return a.apply(Op::umul_high, b).is(ne, 0);
    case Op::smul_overflow: return a.apply(Op::smul_high, b).is(ne, (a * b).sign_mask());
    case Op::ctpop: return count_ones(a);
    case Op::ctlz: return count_leading_zeros(a);
    case Op::cttz: return (~a & (a - 1)).apply(Op::ctpop);
    case Op::bswap: return swap_bytes(a);
    case Op::bitreverse: return reverse_bits(a);
    default: return {};
  }
}

}  // namespace lathe::legalize
