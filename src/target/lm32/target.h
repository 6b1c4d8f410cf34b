// LatticeMico32, with GCC's ABI for lm32-elf.
#pragma once

#include "machine/architecture.h"

namespace lathe::lm32 {

extern const machine::Architecture architecture;

}  // namespace lathe::lm32
