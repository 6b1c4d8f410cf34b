// The machine and system that a function is compiled for.
#pragma once

#include "target/arm/features.h"

namespace lathe::arm {

struct Subtarget {
  bool has(Feature feature) const { return features.has(feature); }
  bool is_thumb() const { return has(Feature::thumb_mode); }

  Features features;
  bool is_hard_float;  // The C convention passes floating-point values in VFP registers.
  bool is_gnu;         // The C library is not a bare EABI one, whose memcpy and the like go by __aeabi_ names.
};

}  // namespace lathe::arm
