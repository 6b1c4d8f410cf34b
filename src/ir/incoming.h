// The edges that lead to each block, for passes that look from a phi back to its arguments.
#pragma once

#include "ir/flow_graph.h"

namespace lathe::ir {

class IncomingEdges {
 public:
  struct Entry {
    BlockId from;
    u32 edge;  // In Function::edge_pool.
  };

  IncomingEdges(const Function& function, const FlowGraph& graph);

  // In the order of FlowGraph::predecessors.
  Span<const Entry> operator[](BlockId block) const { return entries_[lists_[block]]; }

 private:
  IdVec<BlockId, Slice> lists_;
  Vec<Entry> entries_;
};

}  // namespace lathe::ir
