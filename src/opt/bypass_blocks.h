// Leads edges past the blocks that only jump.
#pragma once

#include "ir/incoming.h"

namespace lathe::opt {

// It edits edges in place, and only shortens paths, so the graph's order still suits the function afterwards.
// Loops keep their preheaders, their headers, and any block that gathers their back edges.
void bypass_empty_blocks(ir::Function& function, const ir::FlowGraph& graph, const ir::IncomingEdges& incoming,
                         IdVec<ir::Value, u32>& live_uses);

}  // namespace lathe::opt
