// Compiles the bitcode among a linker's inputs, which is what rustc hands it under -Clinker-plugin-lto.
#pragma once

#include "tools.h"

namespace lathe::cc {

// Gives the linker's command with objects in the place of bitcode, in archives too. No input is changed.
Words compile_bitcode_inputs(const Words& job, Tools& tools);

}  // namespace lathe::cc
