#include "opt/dead_code.h"

#include "ir/uses.h"

namespace lathe::opt {

using namespace ir;

bool must_run(const Function& function, const Inst& inst) {
  if (inst.type() == types::results) return true;
  if (inst.op() != Op::call) return function.has_effect(inst);
  constexpr u32 only_computes = attribute::writes_no_memory | attribute::no_unwind | attribute::will_return;
  return (function.call(inst).attributes & only_computes) != only_computes;
}

IdVec<Value, u32> count_live_uses(const Function& function, const FlowGraph& graph, const IncomingEdges& incoming) {
  IdVec<Value, u32> uses(function.arena(), function.insts.size());
  IdVec<Value, BlockId> block_of_phi(function.arena());
  block_of_phi.extend(function.insts.size());
  Vec<Value> work(function.arena());
  auto use = [&](Value value) {
    const Inst& inst = function[value];
    if (uses[value]++ == 0 && !must_run(function, inst)) work.push_back(value);
  };
  for (const BlockId block : graph.order()) {
    for (const Value phi : function.phis(block)) block_of_phi[phi] = block;
    for (const Value value : function.body(block))
      if (must_run(function, function[value])) work.push_back(value);
    work.push_back(function.terminator(block));
  }
  while (!work.empty()) {
    const Value value = work.pop_back();
    const Inst& inst = function[value];
    for (const Value operand : function.operands(inst)) use(operand);
    if (inst.op() != Op::phi) continue;
    for (const IncomingEdges::Entry& entry : incoming[block_of_phi[value]])
      use(function.lists[function.edge_pool[entry.edge].arguments + inst.payload()]);
  }
  return uses;
}

void erase_unused(Function& function) {
  IdVec<Value, u32> uses = count_uses(function);
  for (Value value(function.insts.size()); value.index-- > 0;) {
    const Inst& inst = function[value];
    if (uses[value] || inst.op() == Op::phi || inst.op() == Op::result || must_run(function, inst)) continue;
    for (const Value operand : function.operands(inst)) --uses[operand];
    erase(function, value);
  }
}

}  // namespace lathe::opt
