// The parts of the Power ISA that a function may use, beyond those of the first 64-bit processors.
#pragma once

#include "machine/features.h"

namespace lathe::ppc64 {

// Named as in LLVM's attributes.
enum class Feature : u8 {
  altivec,
  fsqrt,
  mfocrf,
  fprnd,  // POWER5+: rounding to an integral value.
  cmpb,   // POWER6
  fcpsgn,
  lfiwax,
  isel,  // POWER7
  popcntd,
  ldbrx,
  fpcvt,  // Conversions of unsigned integers, and of integers to float.
  vsx,
  power8_vector,  // POWER8
  direct_move,
  crypto,
  partword_atomics,
  quadword_atomics,
};

class Features : public machine::FeatureSet<Feature> {
 public:
  using FeatureSet::FeatureSet;
  // From a CPU's name and a list such as "+altivec,-vsx". An unknown or empty name is the baseline, "ppc64".
  static Features parse(std::string_view cpu, std::string_view list);
};

}  // namespace lathe::ppc64
