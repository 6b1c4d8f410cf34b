// What the JIT needs in order to load x86-64 code.
#pragma once

#include "machine/loader.h"

namespace lathe::x86_64 {

extern const machine::Loader loader;

#if defined(__x86_64__) && defined(__LP64__) && defined(__linux__)
inline constexpr const machine::Loader* host_loader = &loader;
#else
inline constexpr const machine::Loader* host_loader = nullptr;
#endif

}  // namespace lathe::x86_64
