#include "ir/uses.h"

namespace lathe::ir {

IdVec<Value, u32> count_uses(const Function& function) {
  IdVec<Value, u32> uses(function.arena(), function.insts.size());
  for (const Inst& inst : function.insts)
    for (const Value operand : function.operands(inst)) ++uses[operand];
  for (const BlockId block : function.order)
    for (const Edge& edge : function.edges(block))
      for (const Value argument : function.arguments(edge)) ++uses[argument];
  return uses;
}

}  // namespace lathe::ir
