// x86-64 under the System V ABI, as the driver sees it.
#pragma once

#include "machine/architecture.h"

namespace lathe::x86_64 {

extern const machine::Architecture architecture;

}  // namespace lathe::x86_64
