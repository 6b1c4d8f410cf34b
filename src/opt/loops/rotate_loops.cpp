// Gives each loop a preheader, and moves a test at its top to its bottom.
//
// The preheader gets a copy of the header, which guards the loop. Each trip then takes one branch in place of two, and
// the body is known to run once the loop is entered, so that its loads can be hoisted.

#include "opt/duplicator.h"
#include "opt/loops/loop_edges.h"
#include "opt/passes.h"

namespace lathe::opt {
namespace {

using namespace ir;
using analysis::LoopId;

class Rotator {
 public:
  Rotator(Function& function, const FlowGraph& graph)
      : function_(function), incoming_(function, graph), edges_(function, graph, incoming_), duplicator_(function) {}

  bool run() {
    // All is decided first, since the analyses do not know the new blocks.
    Vec<Plan> plans(function_.arena());
    for (const LoopId loop : edges_.loops.ids()) {
      const bool rotates = should_rotate(loop);
      if (!can_redirect(loop) || (!rotates && edges_.preheader(loop))) continue;
      plans.push_back({loop, rotates ? edges_.exit_place(loop, edges_.loops[loop].header) : std::nullopt});
    }
    for (Plan& plan : plans) plan.preheader = add_preheader(plan.loop);
    for (const Plan& plan : plans)
      if (plan.exit) rotate(plan);
    return duplicator_.finish() || !plans.empty();
  }

 private:
  struct Plan {
    LoopId loop;
    std::optional<u32> exit;  // The header's, if the loop is to be rotated.
    BlockId preheader = {};
  };

  bool can_redirect(LoopId loop) const {
    for (const auto& [from, edge] : incoming_[edges_.loops[loop].header]) {
      const bool returns_there =
          function_.op(function_.terminator(from)) == Op::invoke && edge == function_.blocks[from].edges.start;
      if (!edges_.loops.contains(loop, from) && !has_plain_edges(function_, from) && !returns_there) return false;
    }
    return true;
  }

  bool should_rotate(LoopId loop) const {
    constexpr u32 largest_header = 14;
    const BlockId header = edges_.loops[loop].header;
    if (!edges_.exit_place(loop, header) || cost_to_copy(function_, header) > largest_header) return false;
    for (const auto& [from, edge] : incoming_[header])
      if (edges_.loops.contains(loop, from) && edges_.exit_place(loop, from)) return false;
    return true;
  }

  BlockId add_preheader(LoopId loop) {
    const BlockId header = edges_.loops[loop].header;
    Builder build(function_, Builder::Mode::verbatim);
    const BlockId preheader = build.new_block();
    build.start_block(preheader);
    Vec<Value> phis(function_.arena());
    for (const Value phi : function_.phis(header)) phis.push_back(build.phi(function_.type(phi)));
    build.br(build.edge(header, phis));
    for (const auto& [from, edge] : incoming_[header])
      if (!edges_.loops.contains(loop, from)) function_.edge_pool[edge].target = preheader;
    return preheader;
  }

  void rotate(const Plan& plan) {
    const BlockId guard = duplicator_.copy(edges_.loops[plan.loop].header);
    function_.edges(plan.preheader)[0].target = guard;
    split_edge(function_, function_.blocks[guard].edges.start + 1 - *plan.exit);
  }

  Function& function_;
  const IncomingEdges incoming_;
  const LoopEdges edges_;
  Duplicator duplicator_;
};

}  // namespace

bool rotate_loops(Function& function) {
  if (!may_have_loops(function)) return false;
  const FlowGraph graph(function);
  return Rotator(function, graph).run();
}

}  // namespace lathe::opt
