// Qualcomm's Hexagon, V60 to V67, with the ABI of hexagon-unknown-linux-musl.
#pragma once

#include "machine/architecture.h"

namespace lathe::hexagon {

extern const machine::Architecture architecture;

}  // namespace lathe::hexagon
