// The order in which passes walk a control-flow graph. It serves the IR and the machine IR alike.
#pragma once

#include <algorithm>

#include "ir/function.h"

namespace lathe::ir {

// The reachable blocks, each before its successors except along back edges. A block's first edge leads to the
// earlier block where there is a choice, which tends to keep the source's order.
template <typename Graph>
Vec<BlockId> reverse_post_order(const Graph& graph) {
  struct Frame {
    BlockId block;
    u32 edges_left;
  };
  Vec<BlockId> order(graph.arena());
  order.reserve(graph.block_count());
  IdVec<BlockId, bool> seen(graph.arena(), graph.block_count());
  Vec<Frame> stack(graph.arena());
  auto enter = [&](BlockId block) {
    seen[block] = true;
    stack.push_back({block, static_cast<u32>(graph.edges(block).size())});
  };
  enter(graph.entry());
  while (!stack.empty()) {
    Frame& frame = stack.back();
    if (frame.edges_left == 0) {
      order.push_back(stack.pop_back().block);
    } else if (const BlockId next = graph.edges(frame.block)[--frame.edges_left].target; !seen[next]) {
      enter(next);
    }
  }
  std::reverse(order.begin(), order.end());
  return order;
}

}  // namespace lathe::ir
