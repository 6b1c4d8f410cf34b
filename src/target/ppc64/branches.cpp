// A block ends in at most one branch on a condition bit that this analysis sees, and then at most one plain branch.
#include "target/ppc64/branches.h"

#include "target/ppc64/opcodes.h"

namespace lathe::ppc64 {

using machine::Branch;
using machine::Function;
using machine::Operand;

namespace {

bool ends_in_test(BranchInfo::Code code) {
  return !code.empty() && (code.back().opcode == BT || code.back().opcode == BF);
}
bool ends_in_jump(BranchInfo::Code code) { return !code.empty() && code.back().opcode == B; }

}  // namespace

std::optional<Branch> BranchInfo::analyze(const Function& function, Code code) const {
  Branch branch;
  if (ends_in_jump(code)) {
    branch.otherwise = ir::BlockId(function.operands(code.back())[0].value);
    code = code.first(code.size() - 1);
  }
  if (ends_in_test(code)) {
    const Function::Operands operands = function.operands(code.back());
    branch.taken = ir::BlockId(operands[1].value);
    branch.condition = {code.back().opcode, {operands[0]}};
  } else if (!code.empty() && function.info(code.back()).has(machine::InstInfo::terminator)) {
    return std::nullopt;
  }
  return branch;
}

BranchInfo::Code BranchInfo::remove(const Function&, Code code) const {
  if (ends_in_jump(code)) code = code.first(code.size() - 1);
  return ends_in_test(code) ? code.first(code.size() - 1) : code;
}

void BranchInfo::insert(Function& function, const Branch& branch, ir::LocationId location,
                        Vec<machine::Inst>& code) const {
  if (const auto& test = branch.condition)
    code.push_back(function.make(test->opcode, {test->operands[0], Operand::block(branch.taken)}, location));
  if (branch.otherwise) code.push_back(function.make(B, {Operand::block(branch.otherwise)}, location));
}

Branch::Condition BranchInfo::reverse(const Branch::Condition& condition) const {
  return {condition.opcode == BT ? BF : BT, {condition.operands[0]}};
}

}  // namespace lathe::ppc64
