#include "opt/loops/loop_edges.h"

namespace lathe::opt {

using namespace ir;
using analysis::LoopId;

// In any order of the blocks, a cycle has an edge that does not lead forward.
bool may_have_loops(const Function& function) {
  for (const BlockId block : function.order)
    for (const Edge& edge : function.edges(block))
      if (function.blocks[edge.target].first <= function.blocks[block].first) return true;
  return false;
}

const LoopEdges::Entry* LoopEdges::only_entry(LoopId loop, bool from_inside) const {
  const Entry* found = nullptr;
  for (const Entry& entry : incoming_[loops[loop].header]) {
    if (loops.contains(loop, entry.from) != from_inside) continue;
    if (found) return nullptr;
    found = &entry;
  }
  return found;
}

const LoopEdges::Entry* LoopEdges::preheader(LoopId loop) const {
  const Entry* entry = only_entry(loop, false);
  return entry && function_.op(function_.terminator(entry->from)) == Op::br ? entry : nullptr;
}

const LoopEdges::Entry* LoopEdges::latch(LoopId loop) const { return only_entry(loop, true); }

std::optional<u32> LoopEdges::exit_place(LoopId loop, BlockId block) const {
  if (function_.op(function_.terminator(block)) != Op::cond_br) return std::nullopt;
  const bool first_stays = loops.contains(loop, function_.edges(block)[0].target);
  if (first_stays == loops.contains(loop, function_.edges(block)[1].target)) return std::nullopt;
  return first_stays;
}

Value LoopEdges::next_value(LoopId loop, Value phi) const {
  Value next;
  for (const Entry& entry : incoming_[loops[loop].header]) {
    if (!loops.contains(loop, entry.from)) continue;
    if (next && argument(phi, entry) != next) return {};
    next = argument(phi, entry);
  }
  const Inst& step = function_[next];
  const bool adds = step.op() == Op::add || step.op() == Op::ptr_add;
  return adds && step[0] == phi && function_.op(step[1]) == Op::constant ? next : Value();
}

}  // namespace lathe::opt
