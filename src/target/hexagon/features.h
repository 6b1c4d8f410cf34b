// The versions of the architecture, and the features that make demands of the code.
#pragma once

#include "machine/features.h"

namespace lathe::hexagon {

enum class Feature : u8 { v62, v65, v66, v67, long_calls, reserved_r19, hvx };

class Features : public machine::FeatureSet<Feature> {
 public:
  using FeatureSet::FeatureSet;

  // The default is V60. Processors after V67 run its code.
  static Features parse(std::string_view cpu, std::string_view list);
  u32 elf_flags() const;
};

}  // namespace lathe::hexagon
