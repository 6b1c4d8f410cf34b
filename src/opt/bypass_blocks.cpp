#include "opt/bypass_blocks.h"

#include "opt/dead_code.h"

namespace lathe::opt {
namespace {

using namespace ir;

bool has_retreating_edge(const FlowGraph& graph, BlockId block) {
  const Span<const BlockId> from = graph.predecessors(block);
  return !from.empty() && graph.position(from.back()) >= graph.position(block);
}

bool only_jumps(const Function& function, BlockId block, const IdVec<Value, u32>& uses) {
  if (function.op(function.terminator(block)) != Op::br) return false;
  for (const Value value : function.body(block))
    if (uses[value] || must_run(function, function[value])) return false;
  return true;
}

// Whether the block's phis go nowhere but along its edge.
bool only_passes_phis(const Function& function, BlockId block, const IdVec<Value, u32>& uses) {
  const IdRange<Value> phis = function.phis(block);
  u32 other_uses = 0;
  for (const Value phi : phis) other_uses += uses[phi];
  const Edge& onward = function.edges(block)[0];
  for (u32 i = 0; i < function.phis(onward.target).size(); ++i)
    other_uses -=
        uses[function.phis(onward.target)[i]] && function.arguments(onward)[i].index - phis.first < phis.size();
  return other_uses == 0;
}

void count_arguments(const Function& function, const Edge& edge, int change, IdVec<Value, u32>& uses) {
  for (u32 i = 0; i < function.phis(edge.target).size(); ++i)
    if (uses[function.phis(edge.target)[i]]) uses[function.arguments(edge)[i]] += change;
}

void bypass(Function& function, Edge& edge, const Edge& onward, IdVec<Value, u32>& uses) {
  const Edge before = edge;
  const IdRange<Value> phis = function.phis(edge.target);
  edge = {onward.target, edge.weight, function.lists.size()};
  for (const Value argument : function.arguments(onward)) {
    const u32 phi = argument.index - phis.first;
    function.lists.push_back(phi < phis.size() ? function.arguments(before)[phi] : argument);
  }
  count_arguments(function, edge, 1, uses);
  count_arguments(function, before, -1, uses);
}

}  // namespace

void bypass_empty_blocks(Function& function, const FlowGraph& graph, const IncomingEdges& incoming,
                         IdVec<Value, u32>& live_uses) {
  // Later blocks first, so that a chain of empty blocks is passed in one step.
  for (u32 position = graph.order().size(); position-- > 1;) {
    const BlockId block = graph.order()[position];
    if (!only_jumps(function, block, live_uses) || has_retreating_edge(graph, block)) continue;
    const Edge onward = function.edges(block)[0];
    const u64 entries = incoming[block].size();
    const u64 phis = function.phis(onward.target).size();
    const bool is_latch = graph.position(onward.target) <= position;
    if (has_retreating_edge(graph, onward.target) && (!is_latch || entries > 1)) continue;
    if (entries * phis > 4 * (entries + phis) + 64 || !only_passes_phis(function, block, live_uses)) continue;
    for (const auto& [from, edge] : incoming[block]) {
      const Op branch = function.op(function.terminator(from));
      if (branch == Op::br || branch == Op::cond_br || branch == Op::switch_br)
        bypass(function, function.edge_pool[edge], onward, live_uses);
    }
  }
}

}  // namespace lathe::opt
