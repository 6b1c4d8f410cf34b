// Runs even at -O0, because programs rely on it: the side of `if (0)` that never runs may name a symbol that does not
// exist. Later passes skip the blocks that become unreachable.

#include "opt/passes.h"

namespace lathe::opt {

void decide_branches(ir::Function& function) {
  for (const ir::BlockId block : function.order) {
    ir::Inst& branch = function[function.terminator(block)];
    if (branch.op() != ir::Op::cond_br || function.op(branch[0]) != ir::Op::constant) continue;
    Slice& edges = function.blocks[block].edges;
    edges = {edges.start + (function.is_constant(branch[0], 0) ? 1 : 0), 1};
    branch = {ir::Op::br, {}};
  }
}

}  // namespace lathe::opt
