#include "target/aarch64/features.h"

namespace lathe::aarch64 {
namespace {

constexpr machine::FeatureName names[] = {
    {"fp-armv8"},     {"neon", "fp-armv8"}, {"crc"},          {"lse"},         {"dotprod", "neon"}, {"aes", "neon"},
    {"sha2", "neon"}, {"outline-atomics"},  {"strict-align"}, {"reserve-x18"},
};
static_assert(std::size(names) == static_cast<u8>(Feature::reserve_x18) + 1);

constexpr machine::Processor processors[] = {
    {"generic", "", "neon"},
    {"cortex-a34,cortex-a35,cortex-a53,cortex-a57,cortex-a72,cortex-a73", "generic", "crc,aes,sha2"},
    {"cortex-a55,cortex-a75,cortex-a76,cortex-a77,cortex-a78,cortex-x1,neoverse-n1,neoverse-v1,ampere1,apple-m1",
     "cortex-a53", "lse,dotprod"},
    {"cortex-a510,cortex-a710,cortex-x2,neoverse-n2,neoverse-v2", "generic", "crc,lse,dotprod"},
};

constexpr machine::FeatureName wider[] = {{"v8.", "crc,lse"}, {"v9", "crc,lse,dotprod"}, {"crypto", "aes,sha2"}};

constexpr machine::FeatureTable table = {names, processors, wider};

}  // namespace

Features Features::parse(std::string_view cpu, std::string_view list) {
  for (std::string_view rest = list; !rest.empty();)
    if (const std::string_view item = machine::take_item(rest); item != "+reserve-x18")
      machine::refuse_features(item, "+reserve-,+call-saved-,+harden-sls,+tpidr,+tagged-globals,+execute-only");
  Features features;
  features.bits_ = table.apply(table.of_processor(cpu).value_or(table.closure("neon")), list);
  return features;
}

}  // namespace lathe::aarch64
