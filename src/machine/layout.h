// Orders the blocks for output, and rewrites their branches to fall through where they can.
//
// Needs: allocated registers, and a branch for every edge.
#pragma once

#include "machine/function.h"

namespace lathe::machine {

// Without optimisation the order stays as it is.
void lay_out_blocks(Function& function);

}  // namespace lathe::machine
