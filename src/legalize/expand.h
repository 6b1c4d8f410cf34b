// Expansions of an operation into simpler ones, for scalars and vectors alike.
//
// Each takes an instruction that has not been added, and whose operands are values of the builder's function. It
// gives the value that stands for it, or none if it has no expansion. None of them branches, calls, or asks what the
// target has; and none leads back to the operation that it began with.
#pragma once

#include "ir/builder.h"

namespace lathe::legalize {

// Rotates, funnel shifts, min, max, abs, high products, saturation, tests for overflow, bit counts, bswap and
// bitreverse. What comes out is arithmetic, logic, shifts, icmp and select, and others of this list. umul_high needs
// an even width, and ctpop and bitreverse a power of two from 8 to 64.
ir::Value expand_integer(ir::Builder& build, const ir::Inst& inst);

// fneg, fabs, copysign, is_fpclass, fmuladd, the minima and maxima, round (by ftrunc) and the saturating conversions.
// Also fptoui and uitofp, by signed conversions of the same types; for uitofp the integer must be wider than the
// float's significand by two bits.
ir::Value expand_float(ir::Builder& build, const ir::Inst& inst);

inline ir::Value expand(ir::Builder& build, const ir::Inst& inst) {
  const ir::Value value = expand_integer(build, inst);
  return value ? value : expand_float(build, inst);
}

// udiv, sdiv, urem or srem of at most 64 bits by `divisor`, which is not zero, in every lane. It takes shifts if the
// divisor is a power of two, and otherwise umul_high or smul_high. A scalar is multiplied in `wide` instead, if that
// is given: an integer at least twice as wide.
ir::Value divide_by_constant(ir::Builder& build, const ir::Inst& inst, u64 divisor, ir::Type wide = {});

}  // namespace lathe::legalize
