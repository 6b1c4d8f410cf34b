// A Branch::Condition holds the instruction's operands in order, without the block.
#include "machine/branch_table.h"

namespace lathe::machine {

const ConditionalBranch* BranchTable::find(Opcode opcode) const {
  for (const ConditionalBranch& row : rows_)
    if (row.opcode == opcode) return &row;
  return nullptr;
}

std::optional<Branch> BranchTable::analyze(const Function& function, Code code) const {
  Branch branch;
  if (!code.empty() && code.back().opcode == jump_) {
    branch.otherwise = BlockId(function.operands(code.back())[0].value);
    code = code.first(code.size() - 1);
  }
  if (code.empty() || !function.info(code.back()).has(InstInfo::terminator)) return branch;
  const ConditionalBranch* row = find(code.back().opcode);
  if (!row) return std::nullopt;

  const Function::Operands operands = function.operands(code.back());
  branch.taken = BlockId(operands[row->target].value);
  branch.condition = {row->opcode, {}};
  for (u32 i = 0; i + 1 < operands.size(); ++i) branch.condition->operands[i] = operands[i + (i >= row->target)];
  return branch;
}

BranchTable::Code BranchTable::remove(const Function&, Code code) const {
  if (!code.empty() && code.back().opcode == jump_) code = code.first(code.size() - 1);
  return !code.empty() && find(code.back().opcode) ? code.first(code.size() - 1) : code;
}

void BranchTable::insert(Function& function, const Branch& branch, ir::LocationId location, Vec<Inst>& code) const {
  if (const std::optional<Branch::Condition>& test = branch.condition) {
    const u32 target = find(test->opcode)->target;
    const u32 count = function.info(test->opcode).operands.size();
    Operand operands[4];
    for (u32 i = 0; i < count; ++i)
      operands[i] = i == target ? Operand::block(branch.taken) : test->operands[i - (i > target)];
    code.push_back(function.make(test->opcode, Function::Operands(operands, count), location));
  }
  if (branch.otherwise) code.push_back(function.make(jump_, {Operand::block(branch.otherwise)}, location));
}

Branch::Condition BranchTable::reverse(const Branch::Condition& condition) const {
  const ConditionalBranch& row = *find(condition.opcode);
  Branch::Condition reversed = condition;
  reversed.opcode = row.reversed;
  if (row.code != ConditionalBranch::no_code) reversed.operands[row.code - (row.code > row.target)].value ^= 1;
  return reversed;
}

}  // namespace lathe::machine
