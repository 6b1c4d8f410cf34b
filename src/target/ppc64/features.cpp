// Each processor has the features of those before it. Later ones than POWER8 get POWER8's.

#include "target/ppc64/features.h"

#include <algorithm>

namespace lathe::ppc64 {
namespace {

struct FeatureInfo {
  std::string_view name;
  Feature feature;
  u32 since;       // The generation of POWER that brought it.
  Features needs;  // All of them, not only the nearest.
};

using enum Feature;
constexpr FeatureInfo feature_table[] = {
    {"altivec", altivec, 4},
    {"fsqrt", fsqrt, 4},
    {"mfocrf", mfocrf, 4},
    {"fprnd", fprnd, 6},
    {"cmpb", cmpb, 6},
    {"fcpsgn", fcpsgn, 6},
    {"lfiwax", lfiwax, 6},
    {"isel", isel, 7},
    {"popcntd", popcntd, 7},
    {"ldbrx", ldbrx, 7},
    {"fpcvt", fpcvt, 7},
    {"vsx", vsx, 7, {altivec}},
    {"power8-vector", power8_vector, 8, {altivec, vsx}},
    {"direct-move", direct_move, 8, {altivec, vsx}},
    {"crypto", crypto, 8, {altivec}},
    {"partword-atomics", partword_atomics, 8},
    {"quadword-atomics", quadword_atomics, 8},
};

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
  Features features;
  const u32 generation = generation_of(cpu);
  for (const FeatureInfo& info : feature_table)
    if (info.since <= generation) features.bits_ |= bit(info.feature);
  if (lacks_altivec(cpu)) features.bits_ &= ~bit(altivec);

  while (!list.empty()) {
    const std::string_view item = list.substr(0, list.find(','));
    list.remove_prefix(std::min(item.size() + 1, list.size()));
    for (const FeatureInfo& info : feature_table) {
      if (item.empty() || item.substr(1) != info.name) continue;
      if (item[0] == '+') {
        features.bits_ |= bit(info.feature) | info.needs.bits_;
        continue;
      }
      features.bits_ &= ~bit(info.feature);
      for (const FeatureInfo& other : feature_table)
        if (other.needs.has(info.feature)) features.bits_ &= ~bit(other.feature);
    }
  }
  return features;
}

}  // namespace lathe::ppc64
