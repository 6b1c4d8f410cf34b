// The parts of the architecture that a function may use, beyond the integer instructions of every ARMv7 processor.
#pragma once

#include "machine/features.h"

namespace lathe::arm {

// Mostly named as in LLVM's attributes.
enum class Feature : u8 {
  thumb_mode,
  mclass,  // A microcontroller: no A32, no ldrexd, and only the `sy` barrier.
  rclass,
  v8,
  dsp,    // Halfword and packed multiplies, extend-and-add, saturating arithmetic.
  hwdiv,  // In the function's own mode.
  hwdiv_thumb,
  hwdiv_arm,
  mp,
  vfp2,  // The VFP registers and single precision. It and all that needs it are off for soft float.
  fp64,
  d32,
  vfp3,  // Immediates.
  fp16,  // Conversions from and to half precision.
  vfp4,  // Fused multiply-add.
  fp_armv8,
  neon,
  crc,
  crypto,
  read_tp,  // The thread pointer is read from the coprocessor, and not by calling __aeabi_read_tp.
  strict_align,
  reserve_r9,
  long_calls,
  soft_float,
};

class Features : public machine::FeatureSet<Feature> {
 public:
  using FeatureSet::FeatureSet;
  // From a triple, a CPU's name and a list such as "+neon,-d32", each of which overrides those before it.
  static Features parse(std::string_view triple, std::string_view cpu, std::string_view list);

  constexpr void add(Features others) { bits_ |= others.bits_; }
  constexpr void remove(Features others) { bits_ &= ~others.bits_; }
};

}  // namespace lathe::arm
