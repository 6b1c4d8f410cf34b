// Folds additions to an address into the NEON load or store before them.
#pragma once

#include "machine/function.h"

namespace lathe::arm {

// Needs and leaves machine SSA.
void use_neon_write_back(machine::Function& function);

}  // namespace lathe::arm
