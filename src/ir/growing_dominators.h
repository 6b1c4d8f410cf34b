// The dominator tree of a function that is still being built, for a pass that decides branches as it goes.
//
// Beside its parent each block keeps one jump to a higher ancestor, spaced as in Myers's random-access stack (1983),
// so that any climb takes a logarithmic number of steps.
#pragma once

#include "ir/function.h"

namespace lathe::ir {

class GrowingDominators {
 public:
  GrowingDominators(Arena& arena, u32 block_count) : nodes_(arena, block_count) {}

  // The entry has no parent.
  void add(BlockId block, BlockId parent) {
    if (!parent) {
      nodes_[block] = {block, block, 0};
      return;
    }
    const Node& above = nodes_[parent];
    const Node& far = nodes_[above.jump];
    const bool doubles = above.depth - far.depth == far.depth - nodes_[far.jump].depth;
    nodes_[block] = {parent, doubles ? far.jump : parent, above.depth + 1};
  }

  // A block dominates itself.
  bool dominates(BlockId a, BlockId b) const { return climb(b, nodes_[a].depth) == a; }

  // The lowest block that dominates both.
  BlockId common(BlockId a, BlockId b) const {
    a = climb(a, nodes_[b].depth);
    b = climb(b, nodes_[a].depth);
    while (a != b) {
      const bool jumps_meet = nodes_[a].jump == nodes_[b].jump;
      a = jumps_meet ? nodes_[a].parent : nodes_[a].jump;
      b = jumps_meet ? nodes_[b].parent : nodes_[b].jump;
    }
    return a;
  }

 private:
  struct Node {
    BlockId parent;
    BlockId jump;
    u32 depth = 0;
  };

  BlockId climb(BlockId block, u32 depth) const {
    while (nodes_[block].depth > depth) {
      const Node& node = nodes_[block];
      block = nodes_[node.jump].depth >= depth ? node.jump : node.parent;
    }
    return block;
  }

  IdVec<BlockId, Node> nodes_;
};

}  // namespace lathe::ir
