// The instruction-set extensions that a function may use. SSE2 is always there.
#pragma once

#include "machine/features.h"

namespace lathe::x86_64 {

// clang-format off
enum class Feature : u8 {
  sse2, sse3, ssse3, sse4_1, sse4_2, avx, avx2, fma, f16c, avx512f, bmi, bmi2, lzcnt, popcnt, movbe, cx16, adx, aes,
  pclmul, sha, crc32, prfchw, rdrnd, rdseed, xsave,
};
// clang-format on

class Features : public machine::FeatureSet<Feature> {
 public:
  using FeatureSet::FeatureSet;
  // From a CPU's name and a list such as "+avx2,-fma". A feature brings those that it implies.
  static Features parse(std::string_view cpu, std::string_view list);
};

}  // namespace lathe::x86_64
