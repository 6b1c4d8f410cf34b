// Shifts and products on lanes for which the target has no instruction.
//
// Narrow lanes borrow the instruction for wider ones, and mask off what crossed over from a neighbour. Wide products
// are summed from products of halves, leaving out those that are known to be zero.

#include "legalize/vector_builder.h"

namespace lathe::legalize {

using namespace ir;

namespace {

Op uniform_shift(Op op) { return op == Op::shl ? Op::shl_all : op == Op::lshr ? Op::lshr_all : Op::ashr_all; }

// The bytes of a double word's low half.
constexpr u64 low_word = 0x0f;

}  // namespace

Value VectorBuilder::try_uniform_shift(Op op, Value a, Value amounts) {
  if (const std::optional<u64> amount = splat_constant(function_, amounts))
    return shift(uniform_shift(op), a, *amount % type(a).element_bits());
  const Value amount = splat_element(amounts);
  return amount ? binary(uniform_shift(op), a, build_.resize(Op::zext, types::i32, amount)) : Value();
}

Value VectorBuilder::expand_uniform_shift(Op op, Value a, Value amount) {
  const Type whole = type(a);
  const u32 bits = whole.element_bits();
  const bool is_constant = function_.op(amount) == Op::constant;
  const u32 count = is_constant ? function_[amount].bits() : 0;
  // The lane `pattern`, shifted as `a` is.
  auto shifted_pattern = [&](Op scalar_op, u64 pattern) {
    if (is_constant) return build_.constant(whole, scalar_op == Op::shl ? pattern << count : pattern >> count);
    const Value lane = build_.constant(whole.element(), pattern);
    return splat(whole, build_.binary(scalar_op, lane, build_.resize(Op::zext, whole.element(), amount)));
  };
  if (op == Op::ashr_all) {
    if (count == bits - 1 && bits == 64) return view(whole, spread_words(sign_mask(view(reshaped(whole, 32), a)), 1));
    if (count == bits - 1) return compare(Predicate::sgt, zero(whole), a);
    const Value sign = shifted_pattern(Op::lshr, u64{1} << (bits - 1));
    return binary(Op::sub, binary(Op::bit_xor, binary(Op::lshr_all, a, amount), sign), sign);
  }
  if (bits != 8) return {};
  if (op == Op::shl_all && count == 1) return binary(Op::add, a, a);
  const Value pairs = view(whole, binary(op, view(reshaped(whole, 16), a), amount));
  return binary(Op::bit_and, pairs, shifted_pattern(op == Op::shl_all ? Op::shl : Op::lshr, 255));
}

Value VectorBuilder::expand_shift(Op op, Value a, Value amounts) {
  const Type whole = type(a);
  if (op == Op::shl && function_.op(amounts) == Op::vector_constant && whole.element_bits() <= 32) {
    Value factors[max_register_lanes];
    for (u32 i = 0; i < whole.lanes(); ++i) {
      const Inst& amount = function_[lane(amounts, i)];
      factors[i] = build_.constant(whole.element(), amount.op() == Op::constant ? u64{1} << amount.bits() % 64 : 0);
    }
    if (const Value product = try_emit({Op::mul, whole, a, build_.build_vector(whole, {factors, whole.lanes()})}))
      return product;
  }
  if (op == Op::ashr && has(Op::lshr, whole)) {
    const Value sign = sign_mask(a);
    return binary(Op::bit_xor, binary(Op::lshr, binary(Op::bit_xor, a, sign), amounts), sign);
  }
  return whole.lanes() <= 4 ? shift_by_each_amount(op, a, amounts) : shift_bit_by_bit(op, a, amounts);
}

// Shifts the whole register by each lane's amount, and takes that lane from the result.
Value VectorBuilder::shift_by_each_amount(Op op, Value a, Value amounts) {
  return generate(type(a), [&](u32 i) {
    const Value amount = lane(amounts, i);
    const Inst known = function_[amount];
    if (known.op() == Op::undef) return LaneSource{};
    if (known.op() == Op::constant)
      return LaneSource{shift(uniform_shift(op), a, known.bits() % known.type().bits()), i};
    return LaneSource{binary(uniform_shift(op), a, build_.resize(Op::zext, types::i32, amount)), i};
  });
}

// A barrel shifter: each bit of the amounts chooses whether to shift by its weight.
Value VectorBuilder::shift_bit_by_bit(Op op, Value a, Value amounts) {
  const u32 bits = type(a).element_bits();
  Value at_top = shift(Op::shl_all, amounts, bits - floor_log2(bits));
  for (u32 weight = bits / 2; weight; weight /= 2) {
    const Value shifted = shift(uniform_shift(op), a, weight);
    a = select(sign_mask(at_top), shifted, a);
    if (weight > 1) at_top = binary(Op::add, at_top, at_top);
  }
  return a;
}

// For a factor that is next to a power of two.
Value VectorBuilder::try_shift_and_add(Value a, u64 factor) {
  if (factor == low_mask(type(a).element_bits())) return binary(Op::sub, zero(type(a)), a);
  if (std::has_single_bit(factor - 1)) return binary(Op::add, shift(Op::shl_all, a, floor_log2(factor - 1)), a);
  if (std::has_single_bit(factor + 1)) return binary(Op::sub, shift(Op::shl_all, a, floor_log2(factor + 1)), a);
  return {};
}

Value VectorBuilder::expand_multiply(Value a, Value b) {
  const Type whole = type(a);
  if (const std::optional<u64> factor = splat_constant(function_, b))
    if (const Value product = try_shift_and_add(a, *factor)) return product;
  if (whole.element_bits() == 8) return has(Op::mul, reshaped(whole, 16)) ? multiply_bytes(a, b) : Value();
  if (whole.element_bits() == 16 || !has(Op::umul_halves, reshaped(whole, 64))) return {};
  if (whole.element_bits() == 64) return multiply_double_words(a, b);
  const Type narrow = reshaped(whole, 16);
  if (!has_zero_high_halves(a) || !has_zero_high_halves(b) || !has(Op::umul_high, narrow))
    return multiply_words(Op::umul_halves, a, b, 0);
  const bool has_short_product = fits_unsigned(a, 8) && fits_unsigned(b, 8);
  a = view(narrow, a);
  b = view(narrow, b);
  if (has_short_product) return view(whole, binary(Op::mul, a, b));
  const Value high = shift(Op::shl_all, view(whole, binary(Op::umul_high, a, b)), 16);
  return binary(Op::bit_or, high, view(whole, binary(Op::mul, a, b)));
}

Value VectorBuilder::multiply_bytes(Value a, Value b) {
  const Type bytes = type(a);
  a = view(reshaped(bytes, 16), a);
  b = view(reshaped(bytes, 16), b);
  const Value even = binary(Op::bit_and, binary(Op::mul, a, b), 0x00ff);
  const Value odd_factors = shift(Op::lshr_all, a, 8);
  const Value odd = binary(Op::mul, odd_factors, binary(Op::bit_and, b, 0xff00));
  return view(bytes, binary(Op::bit_or, even, odd));
}

// The low or the high halves of the products of 32-bit lanes: first of the less significant of each pair, then of
// the other.
Value VectorBuilder::multiply_words(Op op, Value a, Value b, u32 half) {
  const Type words = type(a);
  const Type wide = reshaped(words, 64);
  auto multiply = [&](Value left, Value right) {
    left = view(wide, left);
    return view(words, binary(op, left, view(wide, right)));
  };
  const Value lower = multiply(a, b);
  const Value upper_factors = spread_words(a, 1);
  const Value upper = multiply(upper_factors, spread_words(b, 1));
  return generate(words, [&](u32 lane) {
    return LaneSource{by_significance(lane % 2, 2) ? upper : lower, (lane & ~1U) + by_significance(half, 2)};
  });
}

Value VectorBuilder::multiply_halves(Op op, Value a, Value b) {
  const u64 read = in_each_lane(type(a), low_word);
  a = keeping_bytes(a, read);
  return binary(op, a, keeping_bytes(b, read));
}

Value VectorBuilder::multiply_double_words(Value a, Value b) {
  const Type whole = type(a);
  auto is_zero = [&](Value vector, u32 half) {
    return !(in_each_lane(whole, low_word << half * 4) & ~zero_bytes(vector));
  };
  auto high_half = [&](Value vector) {
    const std::optional<u64> bits = splat_constant(function_, vector);
    return bits ? build_.constant(whole, *bits >> 32) : shift(Op::lshr_all, vector, 32);
  };
  auto add = [&](Value sum, Value term) { return sum ? binary(Op::add, sum, term) : term; };
  Value sum;
  if (!is_zero(a, 1) && !is_zero(b, 0)) sum = multiply_halves(Op::umul_halves, high_half(a), b);
  if (!is_zero(a, 0) && !is_zero(b, 1)) sum = add(sum, multiply_halves(Op::umul_halves, a, high_half(b)));
  if (sum) sum = shift(Op::shl_all, sum, 32);
  if (!is_zero(a, 0) && !is_zero(b, 0)) sum = add(sum, multiply_halves(Op::umul_halves, a, b));
  return sum ? sum : zero(whole);
}

Value VectorBuilder::expand_multiply_high(Op op, Value a, Value b) {
  const Type whole = type(a);
  const bool is_signed = op == Op::smul_high;
  if (whole.element_bits() == 8 && has(op, reshaped(whole, 16))) {
    // With both factors in the top of a wider lane, the product's high half is their full product.
    auto product = [&](u32 distance) {
      auto at_top = [&](Value vector) {
        vector = view(reshaped(whole, 16), vector);
        return distance ? shift(Op::shl_all, vector, distance) : binary(Op::bit_and, vector, 0xff00);
      };
      const Value left = at_top(a);
      return binary(op, left, at_top(b));
    };
    const Value even = shift(Op::lshr_all, product(8), 8);
    return view(whole, binary(Op::bit_or, even, binary(Op::bit_and, product(0), 0xff00)));
  }
  if (whole.element_bits() != 32 || !has(Op::umul_halves, reshaped(whole, 64))) return {};
  if (is_signed && has(Op::smul_halves, reshaped(whole, 64))) return multiply_words(Op::smul_halves, a, b, 1);
  const Value high = multiply_words(Op::umul_halves, a, b, 1);
  if (!is_signed) return high;
  // Read as unsigned, a negative factor is 2^32 too large.
  const Value excess = binary(Op::bit_and, sign_mask(a), b);
  return binary(Op::sub, high, binary(Op::add, excess, binary(Op::bit_and, sign_mask(b), a)));
}

}  // namespace lathe::legalize
