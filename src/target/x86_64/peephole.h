// Small improvements that can only be seen once registers and the order of blocks are final.
#pragma once

#include "machine/function.h"

namespace lathe::x86_64 {

// The blocks' code must be contiguous and in their order, as frame lowering leaves it.
void improve_finished_code(machine::Function& function);

}  // namespace lathe::x86_64
