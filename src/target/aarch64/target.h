// Little-endian AArch64, with the procedure call standard and the ELF of Linux.
#pragma once

#include "machine/architecture.h"

namespace lathe::aarch64 {

extern const machine::Architecture architecture;

}  // namespace lathe::aarch64
