// The shape of a control-flow graph, of the IR or the machine IR, for analyses that serve both.
#pragma once

#include "ir/cfg.h"

namespace lathe::ir {

// Only reachable blocks count. A block appears once among another's neighbours for each edge between them.
class FlowGraph {
 public:
  template <typename Graph>
  explicit FlowGraph(const Graph& graph)
      : arena_(&graph.arena()),
        order_(reverse_post_order(graph)),
        nodes_(graph.arena(), graph.block_count()),
        neighbours_(graph.arena()) {
    neighbours_.reserve(order_.size() * 4);
    for (const BlockId block : order_) {
      nodes_[block].successors = {neighbours_.size(), static_cast<u32>(graph.edges(block).size())};
      for (const auto& edge : graph.edges(block)) neighbours_.push_back(edge.target);
    }
    find_predecessors();
  }

  Arena& arena() const { return *arena_; }
  u32 block_count() const { return nodes_.size(); }
  Span<const BlockId> order() const { return order_; }  // Reverse post-order.
  u32 position(BlockId block) const { return nodes_[block].position; }
  bool is_reachable(BlockId block) const { return position(block) != unreachable; }
  bool has_cycle() const { return has_cycle_; }
  Span<const BlockId> successors(BlockId block) const { return neighbours_[nodes_[block].successors]; }
  // Edges are numbered block after block, in `order`.
  u32 first_edge(BlockId block) const { return nodes_[block].successors.start; }
  // In reverse post-order, and then in the order of their edges.
  Span<const BlockId> predecessors(BlockId block) const { return neighbours_[nodes_[block].predecessors]; }

 private:
  static constexpr u32 unreachable = ~0U;

  struct Node {
    u32 position = unreachable;
    Slice successors;
    Slice predecessors;
  };

  void find_predecessors();

  Arena* arena_;
  Vec<BlockId> order_;
  IdVec<BlockId, Node> nodes_;
  Vec<BlockId> neighbours_;
  bool has_cycle_ = false;
};

}  // namespace lathe::ir
