// A block ends in at most one conditional jump that this analysis sees, and then at most one plain jump.
//
// A floating-point test may need two conditional jumps. The first then counts as part of the block's body, which is
// all that layout needs: `jne a; jp a; jmp b` still becomes `jne a; jnp b` when `a` comes next.
#include "target/x86_64/branches.h"

#include "target/x86_64/address.h"
#include "target/x86_64/opcodes.h"

namespace lathe::x86_64 {

using machine::Branch;
using machine::Function;
using machine::Operand;

std::optional<Branch> BranchInfo::analyze(const Function& function, Code code) const {
  Branch branch;
  if (!code.empty() && code.back().opcode == JMP) {
    branch.otherwise = ir::BlockId(function.operands(code.back())[0].value);
    code = code.first(code.size() - 1);
  }
  if (code.empty()) return branch;
  if (code.back().opcode == JCC) {
    const Function::Operands operands = function.operands(code.back());
    branch.taken = ir::BlockId(operands[0].value);
    branch.condition = {JCC, {operands[1]}};
  } else if (function.info(code.back()).has(machine::InstInfo::terminator)) {
    return std::nullopt;
  }
  return branch;
}

BranchInfo::Code BranchInfo::remove(const Function&, Code code) const {
  for (const machine::Opcode opcode : {JMP, JCC})
    if (!code.empty() && code.back().opcode == opcode) code = code.first(code.size() - 1);
  return code;
}

void BranchInfo::insert(Function& function, const Branch& branch, ir::LocationId location,
                        Vec<machine::Inst>& code) const {
  if (branch.condition)
    code.push_back(function.make(JCC, {Operand::block(branch.taken), branch.condition->operands[0]}, location));
  if (branch.otherwise) code.push_back(function.make(JMP, {Operand::block(branch.otherwise)}, location));
}

Branch::Condition BranchInfo::reverse(const Branch::Condition& condition) const {
  const Condition reversed = x86_64::reverse(static_cast<Condition>(condition.operands[0].number()));
  return {JCC, {Operand::immediate(static_cast<i32>(reversed))}};
}

}  // namespace lathe::x86_64
