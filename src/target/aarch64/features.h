// The parts of the architecture that a function may use, beyond the integer instructions of Armv8.0.
#pragma once

#include "machine/features.h"

namespace lathe::aarch64 {

// Named as in LLVM's attributes.
enum class Feature : u8 {
  fp_armv8,
  neon,
  crc,
  lse,  // Armv8.1's atomic updates.
  dotprod,
  aes,
  sha2,
  outline_atomics,  // Without `lse`, atomic updates call libgcc, which uses it if the processor has it.
  strict_align,
  reserve_x18,
};

class Features : public machine::FeatureSet<Feature> {
 public:
  using FeatureSet::FeatureSet;
  // From a CPU's name and a list such as "+lse,-neon". An unknown or empty name is Armv8.0 with NEON.
  static Features parse(std::string_view cpu, std::string_view list);
};

}  // namespace lathe::aarch64
