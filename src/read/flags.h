// Which of ir::flag each of LLVM's instructions may carry.
#pragma once

#include "read/constant.h"

namespace lathe::read {

inline constexpr u32 wrap_flags = ir::flag::no_unsigned_wrap | ir::flag::no_signed_wrap;
inline constexpr u32 element_pointer_flags = ir::flag::in_bounds | ir::flag::no_unsigned_wrap;
inline constexpr u32 fast_math_flags = ir::flag::no_nans | ir::flag::no_infinities | ir::flag::no_signed_zeros |
                                       ir::flag::allow_reciprocal | ir::flag::allow_contraction |
                                       ir::flag::approximate | ir::flag::allow_reassociation;

// Of a binary operation.
constexpr u32 allowed_flags(ir::Op op) {
  using enum ir::Op;
  switch (op) {
    case add:
    case sub:
    case mul:
    case shl: return wrap_flags;
    case udiv:
    case sdiv:
    case lshr:
    case ashr: return ir::flag::exact;
    case bit_or: return ir::flag::disjoint;
    default: return ir::info(op).has(ir::OpInfo::rounds) ? fast_math_flags : 0;
  }
}

constexpr u32 allowed_flags(CastKind kind) {
  switch (kind) {
    case CastKind::trunc: return wrap_flags;
    case CastKind::zext:
    case CastKind::uitofp: return ir::flag::non_negative;
    case CastKind::fptrunc:
    case CastKind::fpext: return fast_math_flags;
    default: return 0;
  }
}

}  // namespace lathe::read
