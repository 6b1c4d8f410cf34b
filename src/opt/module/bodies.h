// Keeps function bodies from one visit to the next, while the arena that they were built in is reused.
#pragma once

#include "ir/function.h"

namespace lathe::opt {

// A copy in the same arena, without dead code, unreachable blocks or unused entries of its tables. Its blocks are
// numbered in reverse post-order, and its instructions follow that order too.
ir::Function compact(const ir::Function& function);

// A copy in `arena` that has no room to spare, and refers to nothing in the function's own.
ir::Function& store(const ir::Function& function, Arena& arena);

// Fills an empty function from a stored one, which must outlive it.
void restore(const ir::Function& stored, ir::Function& function);

// Frees all else in the function's arena, if the function is large enough for that to matter.
void reclaim_arena(ir::Function& function);

}  // namespace lathe::opt
