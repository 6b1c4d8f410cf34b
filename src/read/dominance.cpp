// Immediate dominators come from Semi-NCA (Georgiadis 2005). Laying their tree out in preorder then makes each
// question one subtraction. Blocks are known here by their number in a depth-first walk.

#include "read/dominance.h"

#include <algorithm>

#include "support/error.h"

namespace lathe::read {
namespace {

using namespace ir;

constexpr u32 unreached = ~0U;

class Dominance {
 public:
  Dominance(const Function& function, BlockId entry)
      : function_(function),
        numbers_(function.arena(), function.block_count(), unreached),
        nodes_(function.arena()),
        arcs_(function.arena()),
        path_(function.arena()) {
    nodes_.reserve(function.block_count());
    arcs_.reserve(function.edge_pool.size());
    walk(entry);
    find_dominators();
    lay_out_tree();
  }

  bool is_reachable(BlockId block) const { return numbers_[block] != unreached; }
  bool reaches_all() const { return nodes_.size() == function_.order.size(); }
  bool dominates(BlockId a, BlockId b) const { return is_reachable(a) && contains(numbers_[a], numbers_[b]); }
  // Whether only one edge leads to the block, but for those that return to it.
  bool has_one_way_in(BlockId block) {
    const u32 number = numbers_[block];
    Node& node = nodes_[number];
    if (node.ways_in == 0)
      for (u32 arc = node.first_arc; arc != unreached; arc = arcs_[arc].next)
        node.ways_in += !contains(number, arcs_[arc].from);
    return node.ways_in == 1;
  }

 private:
  struct Node {
    BlockId block;
    u32 dominator;  // The parent in the walk, at first.
    u32 ancestor;   // The same, but moved up by path compression.
    u32 semi;
    u32 least_semi;  // On the path up to `ancestor`.
    u32 first_arc = unreached;
    u32 edges_seen = 0;
    u32 tree_position = 0;
    u32 tree_size = 1;
    u32 tree_filled = 1;
    u32 ways_in = 0;
  };
  struct Arc {
    u32 from;
    u32 next;  // Another arc to the same node.
  };

  bool contains(u32 a, u32 b) const { return nodes_[b].tree_position - nodes_[a].tree_position < nodes_[a].tree_size; }

  u32 enter(BlockId block, u32 parent) {
    const u32 number = numbers_[block] = nodes_.size();
    nodes_.push_back({block, parent, parent, number, number});
    return number;
  }

  void walk(BlockId entry) {
    for (u32 at = enter(entry, unreached); at != unreached;) {
      const std::span<const Edge> edges = function_.edges(nodes_[at].block);
      if (nodes_[at].edges_seen == edges.size()) {
        at = nodes_[at].dominator;
        continue;
      }
      const u32 from = at;
      const BlockId target = edges[nodes_[at].edges_seen++].target;
      if (!is_reachable(target)) at = enter(target, from);
      u32& first_arc = nodes_[numbers_[target]].first_arc;
      arcs_.push_back({from, first_arc});
      first_arc = arcs_.size() - 1;
    }
  }

  // The least semidominator among `node` and those of its ancestors that come after `current`.
  u32 least_semi(u32 node, u32 current) {
    if (node <= current) return node;
    for (; nodes_[node].ancestor > current; node = nodes_[node].ancestor) path_.push_back(node);
    while (!path_.empty()) {
      const Node& above = nodes_[node];
      node = path_.pop_back();
      nodes_[node].ancestor = above.ancestor;
      nodes_[node].least_semi = std::min(nodes_[node].least_semi, above.least_semi);
    }
    return nodes_[node].least_semi;
  }

  void find_dominators() {
    for (u32 number = nodes_.size() - 1; number > 0; --number) {
      Node& node = nodes_[number];
      for (u32 arc = node.first_arc; arc != unreached; arc = arcs_[arc].next)
        node.semi = std::min(node.semi, least_semi(arcs_[arc].from, number));
      node.least_semi = node.semi;
    }
    for (u32 number = 1; number < nodes_.size(); ++number) {
      Node& node = nodes_[number];
      while (node.dominator > node.semi) node.dominator = nodes_[node.dominator].dominator;
    }
  }

  void lay_out_tree() {
    for (u32 number = nodes_.size() - 1; number > 0; --number)
      nodes_[nodes_[number].dominator].tree_size += nodes_[number].tree_size;
    for (u32 number = 1; number < nodes_.size(); ++number) {
      Node& parent = nodes_[nodes_[number].dominator];
      nodes_[number].tree_position = parent.tree_position + parent.tree_filled;
      parent.tree_filled += nodes_[number].tree_size;
    }
  }

  const Function& function_;
  IdVec<BlockId, u32> numbers_;
  Vec<Node> nodes_;
  Vec<Arc> arcs_;
  Vec<u32> path_;
};

IdVec<Value, BlockId> home_blocks(const Function& function) {
  IdVec<Value, BlockId> homes(function.arena());
  homes.reserve(function.insts.size());
  for (const BlockId block : function.order) homes.resize(function.terminator(block).index + 1, block);
  return homes;
}

bool is_dominated(const Function& function, Dominance& dominance, const DistantUse& use, Value value, BlockId home) {
  if (function.op(value) != Op::invoke)
    return home == use.block ? value.index < use.position : dominance.dominates(home, use.block);
  // An invoke's result exists only on its normal edge.
  const BlockId normal = function.edges(home)[0].target;
  if (home == use.block) return use.position == DistantUse::on_edge + normal.index;
  return dominance.is_reachable(home) && dominance.dominates(normal, use.block) && dominance.has_one_way_in(normal);
}

void remove_unreachable_blocks(Function& function, const Dominance& dominance) {
  u32 kept = 0;
  for (const BlockId block : function.order) {
    if (dominance.is_reachable(block)) {
      function.order[kept++] = block;
    } else {
      function.blocks[block] = {};
    }
  }
  function.order.truncate(kept);
  for (Label& label : function.labels)
    if (!dominance.is_reachable(label.block)) label.block = {};
}

}  // namespace

void check_dominance(Function& function, BlockId entry, std::span<const DistantUse> uses) {
  Dominance dominance(function, entry);
  const IdVec<Value, BlockId> homes = home_blocks(function);
  for (const DistantUse& use : uses) {
    Value value = use.value;
    while (function.op(value) == Op::forward) value = Value(function[value].payload());
    if (function[value].has(OpInfo::leaf) || !dominance.is_reachable(use.block)) continue;
    if (!is_dominated(function, dominance, use, value, homes[value]))
      fail("the result of ", function.op(value), " in block ", homes[value].index,
           " does not dominate its use in block ", use.block.index);
  }
  if (!dominance.reaches_all()) remove_unreachable_blocks(function, dominance);
}

}  // namespace lathe::read
