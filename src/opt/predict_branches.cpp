// Static branch prediction, after Ball and Larus (1993). The first heuristic that tells a block's edges apart decides:
//
//   1. A path that must end in `unreachable`, unwind, or call a cold function is rare.
//   2. Loops go round again more often than they exit.
//   3. Pointers and floats are seldom equal, and integers are seldom zero or negative.

#include "analysis/loops.h"
#include "opt/passes.h"

namespace lathe::opt {
namespace {

using namespace ir;

constexpr u32 ordinary = 1 << 16;
constexpr u32 cold = ordinary / 16;
constexpr u32 hopeless = 1;
constexpr u32 trips = 31;

// How likely it is that control enters a block, from that block and those that must follow it.
u32 appeal_of(const Function& function, BlockId block, const IdVec<BlockId, u32>& appeal) {
  const Value terminator = function.terminator(block);
  if (function.op(terminator) == Op::unreachable || function.op(terminator) == Op::resume) return hopeless;
  u32 best = function.edges(block).empty() ? ordinary : hopeless;
  for (const Edge& edge : function.edges(block)) best = std::max(best, appeal[edge.target]);
  auto is_cold_call = [&](const Inst& inst) {
    return (inst.op() == Op::call || inst.op() == Op::invoke) && (function.call(inst).attributes & attribute::cold);
  };
  for (u32 index = function.blocks[block].first; index <= terminator.index; ++index) {
    const Inst& inst = function[Value(index)];
    if (inst.op() == Op::landing_pad) return hopeless;
    if (is_cold_call(inst)) best = std::min(best, cold);
  }
  return best;
}

// Out of 32.
u32 odds_of_true(const Function& function, Value condition) {
  constexpr u32 seldom = 12;
  constexpr u32 even = 16;
  constexpr u32 often = 20;
  const Inst& test = function[condition];
  if (test.op() >= Op::uadd_overflow && test.op() <= Op::smul_overflow) return 1;
  if (test.op() != Op::icmp && test.op() != Op::fcmp) return even;
  const Inst& right = function[test[1]];
  const bool is_zero = function.is_constant(test[1], 0);
  const bool is_minus_one = right.op() == Op::constant && right.signed_bits() == -1;
  const bool tests_bit = function.op(test[0]) == Op::bit_and && function.op(function[test[0]][1]) == Op::constant &&
                         std::has_single_bit(function[function[test[0]][1]].bits());
  const bool is_special = right.type().is_pointer() || ((is_zero || is_minus_one) && !tests_bit);
  switch (test.predicate()) {
    case Predicate::eq: return is_special ? seldom : even;
    case Predicate::ne: return is_special ? often : even;
    case Predicate::slt: return is_zero || function.is_constant(test[1], 1) ? seldom : even;
    case Predicate::sgt: return is_zero || is_minus_one ? often : even;
    case Predicate::f_oeq:
    case Predicate::f_ueq: return seldom;
    case Predicate::f_one:
    case Predicate::f_une: return often;
    case Predicate::f_uno: return 1;
    case Predicate::f_ord: return 31;
    default: return even;
  }
}

void weigh(Function& function, BlockId block, const analysis::Loops& loops, const IdVec<BlockId, u32>& appeal) {
  const Span<Edge> edges = function.edges(block);
  if (edges.size() < 2 || std::ranges::any_of(edges, &Edge::weight)) return;
  for (Edge& edge : edges)
    edge.weight = std::max(appeal[edge.target] / (loops.is_exit(block, edge.target) ? trips : 1), 1U);
  const Inst& branch = function[function.terminator(block)];
  if (branch.op() != Op::cond_br || edges[0].weight != edges[1].weight) return;
  edges[0].weight = odds_of_true(function, branch[0]);
  edges[1].weight = 32 - edges[0].weight;
}

}  // namespace

void predict_branches(Function& function) {
  if (function.order.size() == 1) return;
  const FlowGraph graph(function);
  const analysis::Loops loops(graph);
  IdVec<BlockId, u32> appeal(function.arena(), function.block_count(), ordinary);
  for (u32 i = graph.order().size(); i-- > 0;) appeal[graph.order()[i]] = appeal_of(function, graph.order()[i], appeal);
  for (const BlockId block : graph.order()) weigh(function, block, loops, appeal);
}

}  // namespace lathe::opt
