// ARMv7, little-endian, under the EABI: A32 and Thumb-2, with VFP and NEON or with soft float.
#pragma once

#include "machine/architecture.h"

namespace lathe::arm {

extern const machine::Architecture architecture;

}  // namespace lathe::arm
