// What the `expressions` in the combiner's rules are made of. tools/prove/expressions.py gives each the same meaning.
#pragma once

#include "support/basics.h"

namespace lathe::opt::rules {

// A constant of 1 to 64 bits. Operators are unsigned and wrap; a plain integer takes the other operand's width.
class Bits {
 public:
  Bits(u64 value, u32 width) : value_(value & low_mask(width)), width_(width) {}

  u64 value() const { return value_; }
  i64 signed_value() const { return sign_extend(value_, width_); }
  u32 width() const { return width_; }

  Bits operator-() const { return {-value_, width_}; }
  Bits operator~() const { return {~value_, width_}; }

#define LATHE_OPERATOR(Result, symbol, ...)                                           \
  friend Result operator symbol(Bits left, Bits right) {                              \
    assert(left.width_ == right.width_);                                              \
    const u64 a = left.value_;                                                        \
    const u64 b = right.value_;                                                       \
    return __VA_ARGS__;                                                               \
  }                                                                                   \
  friend Result operator symbol(Bits a, u64 b) { return a symbol Bits(b, a.width_); } \
  friend Result operator symbol(u64 a, Bits b) { return Bits(a, b.width_) symbol b; }

  LATHE_OPERATOR(Bits, +, {a + b, left.width_})
  LATHE_OPERATOR(Bits, -, {a - b, left.width_})
  LATHE_OPERATOR(Bits, *, {a * b, left.width_})
  LATHE_OPERATOR(Bits, /, {b == 0 ? ~u64{0} : a / b, left.width_})
  LATHE_OPERATOR(Bits, &, {a & b, left.width_})
  LATHE_OPERATOR(Bits, |, {a | b, left.width_})
  LATHE_OPERATOR(Bits, ^,
                 {
                     a ^ b, left.width_})
  LATHE_OPERATOR(Bits, <<, {b < 64 ? a << b : 0, left.width_})
  LATHE_OPERATOR(Bits, >>, {b < 64 ? a >> b : 0, left.width_})
  LATHE_OPERATOR(bool, ==, a == b)
  LATHE_OPERATOR(bool, !=, a != b)
  LATHE_OPERATOR(bool, <, a < b)
  LATHE_OPERATOR(bool, <=, a <= b)
  LATHE_OPERATOR(bool, >, a > b)
  LATHE_OPERATOR(bool, >=, a >= b)
#undef LATHE_OPERATOR

 private:
  u64 value_;
  u32 width_;
};

// These take a constant or any other name of the pattern for `like`, and use only the width of its lanes.
u32 width(const auto& like) { return like.width(); }
Bits ones(const auto& like) { return {~u64{0}, like.width()}; }
Bits sign_bit(const auto& like) { return {u64{1} << (like.width() - 1), like.width()}; }
// Both truncate if `like` is narrower.
Bits zext(u64 a, const auto& like) { return {a, like.width()}; }
Bits zext(Bits a, const auto& like) { return {a.value(), like.width()}; }
Bits sext(Bits a, const auto& like) { return {static_cast<u64>(a.signed_value()), like.width()}; }

inline bool negative(Bits a) { return a.signed_value() < 0; }
inline bool ult(Bits a, Bits b) { return a < b; }
inline bool slt(Bits a, Bits b) { return a.signed_value() < b.signed_value(); }
inline bool is_power_of_two(Bits a) { return std::has_single_bit(a.value()); }
inline Bits ctz(Bits a) { return zext(a == 0 ? a.width() : std::countr_zero(a.value()), a); }
// Sets every bit below the highest that is set.
inline Bits fill_down(Bits a) { return zext(low_mask(std::bit_width(a.value())), a); }
inline bool sadd_overflows(Bits a, Bits b) { return negative(((a + b) ^ a) & ((a + b) ^ b)); }
inline bool ssub_overflows(Bits a, Bits b) { return negative((a ^ b) & ((a - b) ^ a)); }

// A matter of profit, on which no proof may rest: no target needs more than a 32-bit immediate to apply the constant.
inline bool is_cheap_mask(Bits a) { return fits_signed(a.signed_value(), 32) || a == 0xffffffff; }

}  // namespace lathe::opt::rules
