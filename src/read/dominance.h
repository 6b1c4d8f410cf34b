// Checks that definitions dominate their uses, which every later stage assumes.
#pragma once

#include "ir/function.h"

namespace lathe::read {

// A use that cannot be judged where it is read, since the value comes from another block or from further on.
struct DistantUse {
  static constexpr u32 on_edge = 1U << 31;

  ir::Value value;
  ir::BlockId block;
  u32 position;  // How many instructions came before the user; or, for a phi, `on_edge` plus the block it is in.
};

// Fails unless every use is dominated. No rule binds blocks that cannot be reached, so it removes those.
// `function.order` must still be the order in which the blocks were built.
void check_dominance(ir::Function& function, ir::BlockId entry, std::span<const DistantUse> uses);

}  // namespace lathe::read
