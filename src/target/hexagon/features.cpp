#include "target/hexagon/features.h"

#include "support/error.h"

namespace lathe::hexagon {
namespace {

constexpr machine::FeatureName names[] = {{"v62"},        {"v65", "v62"},   {"v66", "v65"}, {"v67", "v66"},
                                          {"long-calls"}, {"reserved-r19"}, {"hvx"}};

constexpr machine::Processor processors[] = {
    {"generic,hexagonv60"},
    {"hexagonv62", "", "v62"},
    {"hexagonv65", "", "v65"},
    {"hexagonv66", "", "v66"},
    {"hexagonv67,hexagonv68,hexagonv69,hexagonv71,hexagonv73,hexagonv75,hexagonv79,hexagonv81", "", "v67"},
};

constexpr machine::FeatureName wider[] = {{"hvx", "hvx"}};
constexpr machine::FeatureTable table{names, processors, wider};

}  // namespace

Features Features::parse(std::string_view cpu, std::string_view list) {
  const std::optional<u64> base = table.of_processor(cpu.empty() ? "generic" : cpu);
  if (!base) unsupported("the processor '", cpu, "'; Lathe has hexagonv60 and its successors, but not the tiny cores");
  machine::refuse_features(list, "+tinycore");
  Features features;
  features.bits_ = table.apply(*base, list);
  return features;
}

u32 Features::elf_flags() const {
  return has(Feature::v67)   ? 0x67
         : has(Feature::v66) ? 0x66
         : has(Feature::v65) ? 0x65
         : has(Feature::v62) ? 0x62
                             : 0x60;
}

}  // namespace lathe::hexagon
