// Register allocation. Both allocators take machine SSA, and leave no phis, `copy`s or recipes to run: each
// virtual register operand has its `reg`, and `move`, `spill` and `reload` carry values between places.
#pragma once

#include "machine/function.h"

namespace lathe::regalloc {

// One walk, block by block. Values that cross blocks live in stack slots.
void allocate_fast(machine::Function& function, bool check);
// Keeps values in registers across blocks. Also estimates the blocks' frequencies.
void allocate_global(machine::Function& function, bool check);

}  // namespace lathe::regalloc
