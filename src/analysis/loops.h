// The nest of natural loops, and an order of blocks in which each loop is one run.
//
// A cycle with several entries is not a loop here: its blocks belong to whichever loop encloses it.
#pragma once

#include "ir/dominators.h"

namespace lathe::analysis {

using LoopId = Id<struct LoopTag>;

struct Loop {
  ir::BlockId header;
  LoopId parent;
  u32 depth = 1;
  u32 height = 1;  // 1 if no loop is inside it.
  Slice blocks;    // In `Loops::order`. The header is first.
};

class Loops {
 public:
  // Finds the dominators itself if it needs them and is not given them.
  explicit Loops(const ir::FlowGraph& graph, const ir::Dominators* dominators = nullptr);

  // An inner loop has a lower id than those around it.
  IdRange<LoopId> ids() const { return loops_.ids(); }
  const Loop& operator[](LoopId loop) const { return loops_[loop]; }
  // Like reverse post-order, each block comes before its successors except along back edges.
  Span<const ir::BlockId> order() const { return order_; }
  u32 position(ir::BlockId block) const { return nodes_[block].position; }
  Span<const ir::BlockId> blocks(LoopId loop) const { return order_[loops_[loop].blocks]; }

  LoopId innermost(ir::BlockId block) const { return nodes_[block].loop; }
  u32 depth(ir::BlockId block) const { return innermost(block) ? loops_[innermost(block)].depth : 0; }
  bool is_header(ir::BlockId block) const { return innermost(block) && loops_[innermost(block)].header == block; }
  // No loop stands for the whole function.
  bool contains(LoopId loop, ir::BlockId block) const {
    return !loop || position(block) - loops_[loop].blocks.start < loops_[loop].blocks.count;
  }
  bool is_exit(ir::BlockId from, ir::BlockId to) const { return !contains(innermost(from), to); }
  bool is_back_edge(ir::BlockId from, ir::BlockId to) const { return is_header(to) && contains(innermost(to), from); }

 private:
  struct Node {
    LoopId loop;
    u32 position = 0;
  };

  void discover(const ir::FlowGraph& graph, const ir::Dominators& dominators);
  void arrange(const ir::FlowGraph& graph);

  IdVec<LoopId, Loop> loops_;
  IdVec<ir::BlockId, Node> nodes_;
  Vec<ir::BlockId> order_;
};

}  // namespace lathe::analysis
