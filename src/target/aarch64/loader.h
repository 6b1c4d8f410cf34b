// What the JIT needs in order to load AArch64 code.
#pragma once

#include "machine/loader.h"

namespace lathe::aarch64 {

extern const machine::Loader loader;

#if defined(__AARCH64EL__) && defined(__LP64__) && defined(__linux__)
inline constexpr const machine::Loader* host_loader = &loader;
#else
inline constexpr const machine::Loader* host_loader = nullptr;
#endif

}  // namespace lathe::aarch64
