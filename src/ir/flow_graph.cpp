#include "ir/flow_graph.h"

namespace lathe::ir {

void FlowGraph::find_predecessors() {
  const u32 edge_count = neighbours_.size();
  for (const BlockId target : neighbours_) ++nodes_[target].predecessors.count;
  u32 next = edge_count;
  for (u32 position = 0; position < order_.size(); ++position) {
    Node& node = nodes_[order_[position]];
    node.position = position;
    node.predecessors.start = next;
    next += node.predecessors.count;
    node.predecessors.count = 0;
  }
  neighbours_.extend(edge_count);
  for (const BlockId block : order_) {
    for (const BlockId target : successors(block)) {
      Slice& list = nodes_[target].predecessors;
      neighbours_[list.start + list.count++] = block;
      has_cycle_ |= position(target) <= position(block);
    }
  }
}

}  // namespace lathe::ir
