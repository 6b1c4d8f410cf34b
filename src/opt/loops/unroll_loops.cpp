// Replaces a small innermost loop that runs a few times, by a count known here, with that many copies of its body.
//
// Its counter is then a constant in each copy, which often lets arrays in stack slots become values.

#include "opt/constants.h"
#include "opt/duplicator.h"
#include "opt/loops/loop_edges.h"
#include "opt/passes.h"

namespace lathe::opt {
namespace {

using namespace ir;
using analysis::LoopId;

constexpr u32 most_trips = 32;

// A constant, or a constant away from some value.
struct Offset {
  Value base;
  u64 bits = 0;
};

Offset as_offset(const Function& function, Value value) {
  const Inst& inst = function[value];
  if (inst.op() == Op::constant) return {{}, inst.bits()};
  const bool adds = inst.op() == Op::add || inst.op() == Op::ptr_add;
  return adds && function.op(inst[1]) == Op::constant ? Offset{inst[0], function[inst[1]].bits()} : Offset{value};
}

class Unroller {
 public:
  Unroller(Function& function, const FlowGraph& graph)
      : function_(function),
        incoming_(function, graph),
        edges_(function, graph, incoming_),
        loops_(edges_.loops),
        duplicator_(function) {}

  bool run() {
    Vec<Plan> plans(function_.arena());
    for (const LoopId loop : loops_.ids())
      if (const std::optional<Plan> found = plan(loop)) plans.push_back(*found);
    for (const Plan& plan : plans) unroll(plan);
    return duplicator_.finish();
  }

 private:
  struct Plan {
    LoopId loop;
    u32 entry;  // The preheader's edge.
    BlockId test;
    u32 exit;  // The place of the test's edge out of the loop.
    u32 trips;
  };

  std::optional<Plan> plan(LoopId loop) {
    constexpr u64 budget = 200;
    constexpr u64 counting = 2;  // The step and the comparison go.
    const LoopEdges::Entry* preheader = edges_.preheader(loop);
    const LoopEdges::Entry* latch = edges_.latch(loop);
    if (loops_[loop].height > 1 || !preheader || !latch) return std::nullopt;
    for (const BlockId test : {latch->from, loops_[loop].header}) {
      const std::optional<u32> exit = edges_.exit_place(loop, test);
      const u32 trips = exit ? count_trips(loop, *preheader, test, *exit == 0) : 0;
      if (trips == 0) continue;
      u64 size = 0;
      for (const BlockId block : loops_.blocks(loop)) size += cost_to_copy(function_, block) + (block != test);
      if (size <= counting + budget / trips) return Plan{loop, preheader->edge, test, *exit, trips};
    }
    return std::nullopt;
  }

  // How often the test runs, or 0 if that is unknown or too often.
  u32 count_trips(LoopId loop, const LoopEdges::Entry& preheader, BlockId block, bool exits_if_true) {
    const Inst& test = function_[function_[function_.terminator(block)][0]];
    if (test.op() != Op::icmp || function_.type(test[0]).bits() > 64) return 0;
    const IdRange<Value> phis = function_.phis(loops_[loop].header);
    for (const u32 side : {0, 1}) {
      const Offset counted = as_offset(function_, test[side]);
      if (counted.base.index - phis.first >= phis.size()) continue;
      const Value next = edges_.next_value(loop, counted.base);
      const Offset start = as_offset(function_, edges_.argument(counted.base, preheader));
      const Offset limit = as_offset(function_, test[1 - side]);
      if (!next || start.base != limit.base || (start.base && !is_equality(test.predicate()))) continue;
      const Predicate predicate = side == 0 ? test.predicate() : swapped(test.predicate());
      const u64 step = function_[function_[next][1]].bits();
      for (u32 trip = 0; trip < most_trips; ++trip) {
        const u64 value = start.bits + counted.bits + trip * step;
        if (holds(predicate, function_.type(next).bits(), value, limit.bits) == exits_if_true) return trip + 1;
      }
    }
    return 0;
  }

  // The last trip is copied first, so that each copy's back edge can lead to the next one's header.
  void unroll(const Plan& plan) {
    const Span<const BlockId> blocks = loops_.blocks(plan.loop);
    const u32 first = loops_.position(blocks[0]);
    Vec<BlockId> copies(function_.arena());
    BlockId next_header = blocks[0];
    for (u32 trip = plan.trips; trip > 0; --trip) {
      copies.clear();
      for (const BlockId block : blocks) copies.push_back(duplicator_.copy(block));
      const BlockId test = copies[loops_.position(plan.test) - first];
      keep_only_edge(function_, test, trip == plan.trips ? plan.exit : 1 - plan.exit);
      for (const BlockId copy : copies) {
        for (Edge& edge : function_.edges(copy)) {
          if (!loops_.contains(plan.loop, edge.target)) continue;
          edge.target = edge.target == blocks[0] ? next_header : copies[loops_.position(edge.target) - first];
        }
      }
      next_header = copies[0];
    }
    function_.edge_pool[plan.entry].target = next_header;
  }

  Function& function_;
  const IncomingEdges incoming_;
  const LoopEdges edges_;
  const analysis::Loops& loops_;
  Duplicator duplicator_;
};

}  // namespace

bool unroll_loops(Function& function) {
  if (!may_have_loops(function) || function.attributes().has(attribute::optimize_size)) return false;
  const FlowGraph graph(function);
  return Unroller(function, graph).run();
}

}  // namespace lathe::opt
