// What the loop passes ask about a loop's edges and counters.
#pragma once

#include <optional>

#include "analysis/loops.h"
#include "ir/incoming.h"

namespace lathe::opt {

// A quick test, which may say yes for a function that has none.
bool may_have_loops(const ir::Function& function);

class LoopEdges {
 public:
  using Entry = ir::IncomingEdges::Entry;

  LoopEdges(const ir::Function& function, const ir::FlowGraph& graph, const ir::IncomingEdges& incoming)
      : dominators(graph), loops(graph, &dominators), function_(function), incoming_(incoming) {}

  // The one edge into the loop, if it leaves a block that only jumps there.
  const Entry* preheader(analysis::LoopId loop) const;
  // The one back edge.
  const Entry* latch(analysis::LoopId loop) const;
  // Of a two-way branch, the place of the edge that leaves the loop, if just one does.
  std::optional<u32> exit_place(analysis::LoopId loop, ir::BlockId block) const;
  // What every back edge gives a phi of the header, if that is the phi plus a constant.
  ir::Value next_value(analysis::LoopId loop, ir::Value phi) const;
  ir::Value argument(ir::Value phi, const Entry& entry) const {
    return function_.arguments(function_.edge_pool[entry.edge])[function_[phi].payload()];
  }

  const ir::Dominators dominators;
  const analysis::Loops loops;

 private:
  const Entry* only_entry(analysis::LoopId loop, bool from_inside) const;

  const ir::Function& function_;
  const ir::IncomingEdges& incoming_;
};

}  // namespace lathe::opt
