// The instruction-set extensions that a function may use. SSE2 is always there.
#pragma once

#include <initializer_list>
#include <string_view>

#include "support/basics.h"

namespace lathe::x86_64 {

// clang-format off
enum class Feature : u8 {
  sse2, sse3, ssse3, sse4_1, sse4_2, avx, avx2, fma, f16c, avx512f, bmi, bmi2, lzcnt, popcnt, movbe, cx16, adx, aes,
  pclmul, sha, crc32, prfchw, rdrnd, rdseed, xsave,
};
// clang-format on

class Features {
 public:
  constexpr Features() = default;
  constexpr Features(std::initializer_list<Feature> features) {
    for (const Feature feature : features) bits_ |= u64{1} << static_cast<u8>(feature);
  }
  // From a CPU's name and a list such as "+avx2,-fma". A feature brings those that it implies.
  static Features parse(std::string_view cpu, std::string_view list);

  constexpr bool has(Feature feature) const { return bits_ >> static_cast<u8>(feature) & 1; }
  constexpr bool has_all(Features others) const { return (others.bits_ & ~bits_) == 0; }
  friend constexpr bool operator==(Features, Features) = default;

 private:
  u64 bits_ = 1;  // SSE2
};

}  // namespace lathe::x86_64
