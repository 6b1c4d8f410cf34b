// The dominator tree, by the Semi-NCA algorithm (Georgiadis 2005). The simpler iterative one is quadratic on a long
// chain of blocks that all branch to one place, which generated code often has.
#pragma once

#include "ir/flow_graph.h"

namespace lathe::ir {

// All blocks given to it must be reachable.
class Dominators {
 public:
  explicit Dominators(const FlowGraph& graph);

  BlockId parent(BlockId block) const { return nodes_[block].parent; }  // None for the entry.
  u32 depth(BlockId block) const { return nodes_[block].depth; }
  // A block dominates itself.
  bool dominates(BlockId a, BlockId b) const { return nodes_[b].enter - nodes_[a].enter < nodes_[a].size; }

 private:
  struct Node {
    BlockId parent;
    u32 depth = 0;
    u32 enter = 0;  // Its number in a pre-order walk of the tree.
    u32 size = 1;   // Of its subtree.
  };

  void find_parents(const FlowGraph& graph);
  void number(const FlowGraph& graph);

  IdVec<BlockId, Node> nodes_;
};

}  // namespace lathe::ir
