// Finds the instructions that nothing needs.
#pragma once

#include "ir/incoming.h"

namespace lathe::opt {

// Whether the instruction is needed even if its value is not. A call that only computes is not.
bool must_run(const ir::Function& function, const ir::Inst& inst);

// Counts only the uses that lead to something that must run, so a cycle of phis that feeds nothing else has none.
IdVec<ir::Value, u32> count_live_uses(const ir::Function& function, const ir::FlowGraph& graph,
                                      const ir::IncomingEdges& incoming);

// Takes an instruction that has no uses out of its block, by making it a leaf.
inline void erase(ir::Function& function, ir::Value value) { function[value] = {ir::Op::undef, ir::types::i8}; }

// Erases what has no uses, but for phis. Each value must come after its operands, as it does after a rebuild.
void erase_unused(ir::Function& function);

}  // namespace lathe::opt
