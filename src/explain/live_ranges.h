// Works out from allocated code where each value is kept, so the page shows what either allocator did, not what it
// meant.
#pragma once

#include "explain/story.h"
#include "machine/function.h"

namespace lathe::explain {

// For each virtual register, the block that it is a phi of, if any. Allocation removes the phis.
std::vector<ir::BlockId> find_phi_blocks(const machine::Function& function);

// `listing` is the function's.
LiveRanges find_live_ranges(const machine::Function& function, const std::vector<ir::BlockId>& phi_blocks,
                            const Stage& listing);

}  // namespace lathe::explain
