// Each processor has the features of those before it. Later ones than POWER8 get POWER8's.

#include "target/ppc64/features.h"

#include <algorithm>

namespace lathe::ppc64 {
namespace {

// In the order of Feature.
constexpr machine::FeatureName feature_names[] = {
    {"altivec"},
    {"fsqrt"},
    {"mfocrf"},
    {"fprnd"},
    {"cmpb"},
    {"fcpsgn"},
    {"lfiwax"},
    {"isel"},
    {"popcntd"},
    {"ldbrx"},
    {"fpcvt"},
    {"vsx", "altivec"},
    {"power8-vector", "vsx"},
    {"direct-move", "vsx"},
    {"crypto", "altivec"},
    {"partword-atomics"},
    {"quadword-atomics"},
};
static_assert(std::size(feature_names) == static_cast<u8>(Feature::quadword_atomics) + 1);

constexpr machine::FeatureTable table{feature_names};

// The last feature that each generation of POWER has.
Feature last_feature(u32 generation) {
  if (generation < 6) return Feature::mfocrf;
  return generation == 6 ? Feature::lfiwax : generation == 7 ? Feature::vsx : Feature::quadword_atomics;
}

u32 generation_of(std::string_view cpu) {
  if (cpu == "ppc64le" || cpu == "future") return 8;
  for (const std::string_view prefix : {"pwr", "power"}) {
    if (!cpu.starts_with(prefix)) continue;
    u32 generation = 0;
    for (const char digit : cpu.substr(prefix.size(), 2))
      if (digit >= '0' && digit <= '9') generation = generation * 10 + (digit - '0');
    return std::max(generation, 4U);
  }
  return 4;
}

// POWER3 to POWER5 are the only 64-bit processors of the line with no vector unit.
bool lacks_altivec(std::string_view cpu) {
  return (cpu.starts_with("pwr") || cpu.starts_with("power")) && cpu != "powerpc64" && generation_of(cpu) < 6;
}

}  // namespace

Features Features::parse(std::string_view cpu, std::string_view list) {
  u64 offered = 2 * bit(last_feature(generation_of(cpu))) - 1;
  if (lacks_altivec(cpu)) offered &= ~bit(Feature::altivec);
  machine::refuse_features(list, "-hard-float,+soft-float");
  Features features;
  features.bits_ = table.apply(offered, list);
  return features;
}

}  // namespace lathe::ppc64
