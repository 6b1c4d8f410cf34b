// Fixed-width integers, typed indices and bit arithmetic: what every file needs.
#pragma once

#include <bit>
#include <cassert>
#include <compare>
#include <cstddef>
#include <cstdint>

namespace lathe {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i8 = std::int8_t;
using i16 = std::int16_t;
using i32 = std::int32_t;
using i64 = std::int64_t;

// An index that only its own kind of table accepts. The default value is "none", and is false.
template <typename Tag>
struct Id {
  u32 index = ~0U;

  constexpr Id() = default;
  constexpr explicit Id(u32 position) : index(position) {}
  constexpr explicit operator bool() const { return index != ~0U; }
  friend constexpr bool operator==(Id, Id) = default;
  friend constexpr auto operator<=>(Id, Id) = default;
};

// The ids from `first` up to but not including `last`, for range-based loops.
template <typename IdType>
struct IdRange {
  struct Iterator {
    u32 index;
    constexpr IdType operator*() const { return IdType(index); }
    constexpr void operator++() { ++index; }
    friend constexpr bool operator==(Iterator, Iterator) = default;
  };

  u32 first = 0;
  u32 last = 0;

  constexpr Iterator begin() const { return {first}; }
  constexpr Iterator end() const { return {last}; }
  constexpr u32 size() const { return last - first; }
  constexpr bool empty() const { return first == last; }
  constexpr IdType operator[](u32 offset) const { return IdType(first + offset); }
};

// A run of elements in a pool. Unlike a span it survives the pool's growth.
struct Slice {
  u32 start = 0;
  u32 count = 0;
};

// `alignment` is a power of two.
constexpr u64 align_to(u64 value, u64 alignment) { return (value + alignment - 1) & ~(alignment - 1); }
constexpr u32 floor_log2(u64 value) { return 63 - std::countl_zero(value); }
constexpr u64 low_mask(u32 bits) { return bits >= 64 ? ~u64{0} : (u64{1} << bits) - 1; }
constexpr i64 sign_extend(u64 value, u32 bits) {
  return bits >= 64 ? static_cast<i64>(value) : static_cast<i64>(value << (64 - bits)) >> (64 - bits);
}
constexpr bool fits_signed(i64 value, u32 bits) { return sign_extend(value, bits) == value; }
constexpr bool fits_unsigned(u64 value, u32 bits) { return (value & low_mask(bits)) == value; }

}  // namespace lathe
