// The type of a value, in 24 bits.
//
// Scalars and vectors are spelled out in the bits, so any thread can make one without a table. Structs and arrays
// are an index into the module's TypeTable.
#pragma once

#include <string>

#include "support/basics.h"

namespace lathe::ir {

enum class TypeKind : u8 {
  none,  // LLVM's void
  integer,
  pointer,
  f16,
  bf16,
  f32,
  f64,
  f80,
  f128,
  double_double,  // LLVM's ppc_fp128
  aggregate,
  results,  // A call's several results, each of which is read through an Op::result.
};

class Type {
 public:
  static constexpr u32 max_integer_bits = 1 << 16;
  static constexpr u32 max_lanes = 2048;
  static constexpr u32 max_lane_bits = 255;
  static constexpr u32 max_address_space = 2047;
  static constexpr u32 max_aggregates = 1 << 19;

  constexpr Type() = default;
  static constexpr Type from_raw(u32 raw) { return Type(raw); }
  static constexpr Type of(TypeKind kind, u32 detail) { return Type(static_cast<u32>(kind) << kind_shift | detail); }
  static constexpr Type integer(u32 bits) { return of(TypeKind::integer, bits); }
  static constexpr Type pointer(u32 bits, u32 space = 0) { return of(TypeKind::pointer, space << 8 | bits); }
  static constexpr Type aggregate(u32 index) { return of(TypeKind::aggregate, index); }
  // A lane has at most `max_lane_bits` bits, and a pointer in a lane is in address space 0.
  static constexpr Type vector(Type lane, u32 lanes) { return Type(vector_bit | (lanes - 1) << 8 | lane.raw_); }

  constexpr u32 raw() const { return raw_; }
  // For a vector, the kind of its lanes.
  constexpr TypeKind kind() const { return static_cast<TypeKind>(raw_ >> kind_shift & 15); }
  constexpr bool is_void() const { return raw_ == 0; }
  constexpr bool is_vector() const { return raw_ & vector_bit; }
  constexpr bool is_aggregate() const { return kind() == TypeKind::aggregate; }
  // These three are false for vectors: ask `element()`.
  constexpr bool is_integer() const { return raw_ >> kind_shift == static_cast<u32>(TypeKind::integer); }
  constexpr bool is_pointer() const { return raw_ >> kind_shift == static_cast<u32>(TypeKind::pointer); }
  constexpr bool is_float() const {
    return !is_vector() && kind() >= TypeKind::f16 && kind() <= TypeKind::double_double;
  }

  // A scalar is its own element, in one lane.
  constexpr Type element() const { return is_vector() ? of(kind(), raw_ & 255) : *this; }
  constexpr u32 lanes() const { return is_vector() ? (detail() >> 8) + 1 : 1; }
  constexpr Type with_element(Type lane) const { return is_vector() ? vector(lane, lanes()) : lane; }
  // Sizes of scalars and vectors. Aggregates are measured by the module's TypeTable.
  constexpr u32 element_bits() const { return is_integer() ? detail() : raw_ & 255; }
  constexpr u32 bits() const { return element_bits() * lanes(); }
  constexpr u32 store_size() const { return (bits() + 7) / 8; }
  // The integer, or vector of integers, of the same shape.
  constexpr Type as_integer() const { return with_element(integer(element_bits())); }

  constexpr u32 address_space() const { return is_pointer() ? detail() >> 8 : 0; }
  constexpr u32 aggregate_index() const { return detail(); }

  friend constexpr bool operator==(Type, Type) = default;

 private:
  // Bit 23: a vector. Bits 19 to 22: the kind. Below: an integer's width or an aggregate's index; for all other
  // types the width in the low byte, and above it the address space or the number of lanes less one.
  static constexpr u32 vector_bit = 1 << 23;
  static constexpr u32 kind_shift = 19;

  constexpr explicit Type(u32 raw) : raw_(raw) {}
  constexpr u32 detail() const { return raw_ & ((1 << kind_shift) - 1); }

  u32 raw_ = 0;
};

namespace types {
inline constexpr Type none;
inline constexpr Type i1 = Type::integer(1);
inline constexpr Type i8 = Type::integer(8);
inline constexpr Type i16 = Type::integer(16);
inline constexpr Type i32 = Type::integer(32);
inline constexpr Type i64 = Type::integer(64);
inline constexpr Type i128 = Type::integer(128);
inline constexpr Type f16 = Type::of(TypeKind::f16, 16);
inline constexpr Type bf16 = Type::of(TypeKind::bf16, 16);
inline constexpr Type f32 = Type::of(TypeKind::f32, 32);
inline constexpr Type f64 = Type::of(TypeKind::f64, 64);
inline constexpr Type f80 = Type::of(TypeKind::f80, 80);
inline constexpr Type f128 = Type::of(TypeKind::f128, 128);
inline constexpr Type double_double = Type::of(TypeKind::double_double, 128);
inline constexpr Type results = Type::of(TypeKind::results, 0);
}  // namespace types

// As LLVM spells it. An aggregate, which only its module can spell out, is given by number.
std::string to_string(Type type);

}  // namespace lathe::ir
