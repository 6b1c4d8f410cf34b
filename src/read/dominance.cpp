#include "read/dominance.h"

#include <algorithm>

#include "ir/dominators.h"

namespace lathe::read {
namespace {

using namespace ir;

class Checker {
 public:
  Checker(const Function& function, const FlowGraph& graph)
      : function_(function),
        graph_(graph),
        dominators_(graph),
        homes_(function.arena(), function.insts.size()),
        ways_in_(function.arena()) {
    for (const BlockId block : graph.order())
      std::fill(&homes_[Value(function.blocks[block].first)], &homes_[function.terminator(block)] + 1, block);
  }

  bool is_dominated(const DistantUse& use) {
    Value value = use.value;
    while (function_.op(value) == Op::forward) value = Value(function_[value].payload());
    if (function_[value].has(OpInfo::leaf) || !graph_.is_reachable(use.block)) return true;
    const BlockId home = homes_[value];
    if (!home) return false;
    if (function_.op(value) != Op::invoke)
      return home == use.block ? use.is_on_edge || value.index < use.user : dominators_.dominates(home, use.block);
    // An invoke's result exists only on its normal edge.
    const BlockId normal = graph_.successors(home)[0];
    if (home == use.block) return use.is_on_edge && homes_[Value(use.user)] == normal;
    return dominators_.dominates(normal, use.block) && ways_in(normal) == 1;
  }

 private:
  // The edges that lead to a block, but for those that return to it.
  u32 ways_in(BlockId block) {
    ways_in_.resize(function_.block_count());
    if (ways_in_[block] == 0)
      for (const BlockId from : graph_.predecessors(block)) ways_in_[block] += !dominators_.dominates(block, from);
    return ways_in_[block];
  }

  const Function& function_;
  const FlowGraph& graph_;
  const Dominators dominators_;
  IdVec<Value, BlockId> homes_;  // None in unreachable blocks.
  IdVec<BlockId, u32> ways_in_;
};

void remove_unreachable_blocks(Function& function, const FlowGraph& graph) {
  u32 kept = 0;
  for (const BlockId block : function.order) {
    if (graph.is_reachable(block)) {
      function.order[kept++] = block;
    } else {
      function.blocks[block] = {};
    }
  }
  function.order.truncate(kept);
  for (Label& label : function.labels)
    if (!graph.is_reachable(label.block)) label.block = {};
}

}  // namespace

const DistantUse* check_dominance(Function& function, Span<const DistantUse> uses) {
  const FlowGraph graph(function);
  Checker checker(function, graph);
  for (const DistantUse& use : uses)
    if (!checker.is_dominated(use)) return &use;
  if (graph.order().size() != function.order.size()) remove_unreachable_blocks(function, graph);
  return nullptr;
}

}  // namespace lathe::read
