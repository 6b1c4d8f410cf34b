// Checks that definitions dominate their uses, which every later stage assumes.
#pragma once

#include "ir/function.h"

namespace lathe::read {

// A use that cannot be judged where it is read, since the value comes from another block or from further on.
struct DistantUse {
  ir::Value value;
  ir::BlockId block;  // For a phi's operand, the predecessor.
  u32 user;           // The phi; or, for any other use, how many instructions came before it.
  bool is_on_edge = false;
};

// Gives the first use that is not dominated, if there is one. No rule binds blocks that cannot be reached, so those
// are removed.
const DistantUse* check_dominance(ir::Function& function, Span<const DistantUse> uses);

}  // namespace lathe::read
