#include "ir/incoming.h"

namespace lathe::ir {

IncomingEdges::IncomingEdges(const Function& function, const FlowGraph& graph)
    : lists_(function.arena(), function.block_count()), entries_(function.arena()) {
  u32 total = 0;
  for (const BlockId block : graph.order()) {
    lists_[block].start = total;
    total += graph.predecessors(block).size();
  }
  entries_.extend(total);
  for (const BlockId from : graph.order()) {
    const Slice edges = function.blocks[from].edges;
    for (u32 edge = edges.start; edge < edges.start + edges.count; ++edge) {
      Slice& list = lists_[function.edge_pool[edge].target];
      entries_[list.start + list.count++] = {from, edge};
    }
  }
}

}  // namespace lathe::ir
