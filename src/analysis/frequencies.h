// Estimates how often each block runs, for each entry to the function.
#pragma once

#include "analysis/loops.h"

namespace lathe::analysis {

using Frequencies = IdVec<ir::BlockId, float>;

// `probabilities` has one for each edge, block after block in the graph's order.
Frequencies estimate_frequencies(const ir::FlowGraph& graph, const Loops& loops, Span<const float> probabilities);
// From the weights of the function's edges.
Frequencies estimate_frequencies(const ir::FlowGraph& graph, const Loops& loops, const ir::Function& function);

}  // namespace lathe::analysis
