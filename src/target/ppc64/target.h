// 64-bit PowerPC under Linux and AIX, as the driver sees it.
#pragma once

#include "machine/architecture.h"

namespace lathe::ppc64 {

extern const machine::Architecture big_endian;     // ELFv1
extern const machine::Architecture little_endian;  // ELFv2
extern const machine::Architecture aix;

}  // namespace lathe::ppc64
