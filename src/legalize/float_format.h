// The bit layouts of the floating-point types.
#pragma once

#include "ir/builder.h"

namespace lathe::legalize {

struct FloatFormat {
  // Of a float or a vector of them.
  static FloatFormat of(ir::Type type);

  u32 bias() const { return (1U << (exponent_bits - 1)) - 1; }
  // Whether the significand's leading one is stored, as in x86_fp80.
  bool has_integer_bit() const { return precision == exponent_position; }

  u32 exponent_bits;
  u32 exponent_position;
  u32 precision;  // The significand's bits, with the leading one.
};

// The constant 2^exponent, or infinity if that is too large. `exponent` is at least that of the least normal number.
ir::Value power_of_two(ir::Builder& build, ir::Type type, i32 exponent, bool is_negative = false);

}  // namespace lathe::legalize
