// Lets blocks that end alike share one copy of that ending.
//
// Needs: allocated registers, and a branch for every edge. Leaves the same.
#pragma once

#include "machine/function.h"

namespace lathe::machine {

void merge_tails(Function& function);

}  // namespace lathe::machine
