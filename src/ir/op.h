// The operations of ops.def, and what their payloads hold.
#pragma once

#include <string_view>

#include "ir/alias_class.h"
#include "support/basics.h"

namespace lathe::ir {

enum class Op : u8 {
#define OP(name, operands, payload, properties) name,
#include "ir/ops.def"
#undef OP
};

enum class PayloadKind : u8 { none, index, flags, predicate, reduction, access };

struct OpInfo {
  enum Property : u16 {
    leaf = 1 << 0,
    floating = 1 << 1,  // Its value depends on its operands alone, so equal instructions merge.
    commutative = 1 << 2,
    may_trap = 1 << 3,
    rounds = 1 << 4,  // Touches the floating-point environment, so it is pinned in a strict function.
    reads = 1 << 5,
    writes = 1 << 6,
    effect = 1 << 7,  // Must run though it leaves memory as it was.
    terminator = 1 << 8,
  };
  static constexpr u8 list = 4;

  u8 operands;
  PayloadKind payload;
  u16 properties;

  constexpr bool has(u32 any_of) const { return properties & any_of; }
};

namespace detail {
using enum OpInfo::Property;
inline constexpr u8 list = OpInfo::list;
inline constexpr OpInfo op_table[] = {
#define OP(name, operands, payload, properties) {operands, PayloadKind::payload, properties},
#include "ir/ops.def"
#undef OP
};
}  // namespace detail

inline constexpr u32 op_count = sizeof(detail::op_table) / sizeof(OpInfo);
constexpr const OpInfo& info(Op op) { return detail::op_table[static_cast<u8>(op)]; }
std::string_view to_string(Op op);

// Promises that an instruction makes. They stand in the payload above its low byte, which a comparison uses for its
// predicate and a reduction for its Op.
namespace flag {
inline constexpr u32 no_unsigned_wrap = 1 << 8;
inline constexpr u32 no_signed_wrap = 1 << 9;
inline constexpr u32 exact = 1 << 10;
inline constexpr u32 disjoint = 1 << 11;
inline constexpr u32 non_negative = 1 << 12;
inline constexpr u32 in_bounds = 1 << 13;
inline constexpr u32 zero_is_poison = 1 << 14;
inline constexpr u32 no_nans = 1 << 15;
inline constexpr u32 no_infinities = 1 << 16;
inline constexpr u32 no_signed_zeros = 1 << 17;
inline constexpr u32 allow_reciprocal = 1 << 18;
inline constexpr u32 allow_contraction = 1 << 19;
inline constexpr u32 approximate = 1 << 20;
inline constexpr u32 allow_reassociation = 1 << 21;
inline constexpr u32 signaling = 1 << 22;  // On fcmp: llvm.experimental.constrained.fcmps.
}  // namespace flag

// The numbers are LLVM's. A floating-point predicate is the set of outcomes for which it holds:
// 1 equal, 2 greater, 4 less, 8 unordered.
// clang-format off
enum class Predicate : u8 {
  f_false, f_oeq, f_ogt, f_oge, f_olt, f_ole, f_one, f_ord, f_uno, f_ueq, f_ugt, f_uge, f_ult, f_ule, f_une, f_true,
  eq = 32, ne, ugt, uge, ult, ule, sgt, sge, slt, sle,
};
// clang-format on

constexpr bool is_signed(Predicate predicate) { return predicate >= Predicate::sgt; }
constexpr bool is_equality(Predicate predicate) { return predicate == Predicate::eq || predicate == Predicate::ne; }
// The predicate that holds when this one does not.
constexpr Predicate inverse(Predicate predicate) {
  const u32 code = static_cast<u32>(predicate);
  return static_cast<Predicate>(code < 16 ? code ^ 15 : code < 34 ? code ^ 1 : ((code - 34) ^ 3) + 34);
}
// The predicate that says the same with the operands exchanged.
constexpr Predicate swapped(Predicate predicate) {
  const u32 code = static_cast<u32>(predicate);
  if (code < 16) return static_cast<Predicate>((code & 9) | (code & 2) << 1 | (code & 4) >> 1);
  return code < 34 ? predicate : static_cast<Predicate>(((code - 34) ^ 2) + 34);
}
std::string_view to_string(Predicate predicate);

enum class Ordering : u8 { not_atomic, unordered, monotonic, acquire, release, acq_rel, seq_cst };

// The numbers are those of LLVM's bitcode.
// clang-format off
enum class RmwOp : u8 {
  xchg, add, sub, bit_and, nand, bit_or, bit_xor, smax, smin, umax, umin, fadd, fsub, fmax, fmin,
  uinc_wrap, udec_wrap, usub_cond, usub_sat, fmaximum, fminimum,
};
// clang-format on

// The payload of a memory operation.
struct Access {
  u32 align_log2 : 6 = 0;
  u32 is_volatile : 1 = 0;
  u32 single_thread : 1 = 0;
  Ordering ordering : 3 = Ordering::not_atomic;  // For cmpxchg, strong enough for success and for failure.
  RmwOp rmw : 5 = RmwOp::xchg;
  u32 source_align_log2 : 6 = 0;  // memcpy and memmove
  u32 must_inline : 1 = 0;        // llvm.memcpy.inline and llvm.memset.inline
  u32 may_tail_call : 1 = 0;      // memcpy, memmove or memset that was called with `tail`
  u32 alias_bits : 8 = 0;         // With those of `rmw`, the AliasClass of a load or store that is not atomic.

  static Access aligned(u64 alignment) {
    Access access;
    access.align_log2 = floor_log2(alignment);
    return access;
  }
  u64 alignment() const { return u64{1} << align_log2; }
  bool is_simple() const { return !is_volatile && ordering == Ordering::not_atomic; }
  u32 payload() const { return std::bit_cast<u32>(*this); }
  // The same access, `offset` bytes on.
  Access at_offset(u64 offset) const {
    Access moved = *this;
    moved.align_log2 = std::countr_zero(offset | alignment());
    return moved;
  }

  // Only loads and stores at -O3 have one. A part of an access keeps it, and what covers more must not.
  AliasClass alias_class() const {
    const u32 bits = ordering == Ordering::not_atomic ? static_cast<u32>(rmw) << 8 | alias_bits : 0;
    return std::bit_cast<AliasClass>(static_cast<u16>(bits));
  }
  Access with_alias_class(AliasClass kind) const {
    if (ordering != Ordering::not_atomic) return *this;
    Access typed = *this;
    typed.alias_bits = std::bit_cast<u16>(kind) & 255;
    typed.rmw = static_cast<RmwOp>(std::bit_cast<u16>(kind) >> 8);
    return typed;
  }
};

// False only if the types of the two accesses keep them apart.
inline bool may_alias(Access a, Access b) { return may_alias(a.alias_class(), b.alias_class()); }

// The intrinsics that stand for a function of the C library. Those with two results give a struct, as in LLVM.
// clang-format off
enum class MathFunction : u8 {
  sin, cos, tan, asin, acos, atan, atan2, sinh, cosh, tanh, exp, exp2, exp10, log, log2, log10, pow, powi, ldexp,
  lround, llround, lrint, llrint, frexp, modf, sincos,
};
// clang-format on
inline constexpr u32 math_function_count = static_cast<u32>(MathFunction::sincos) + 1;
std::string_view to_string(MathFunction function);

enum class TrapKind : u8 { trap, debug, sanitizer };

// The payloads of the operations of these names.

struct Trap {
  TrapKind kind;
  u8 code = 0;  // A sanitizer's.
  u16 unused = 0;
};

struct Prefetch {
  u8 locality;  // From 0, for none, to 3.
  bool is_write;
  bool is_code;
  u8 unused = 0;
};

}  // namespace lathe::ir
