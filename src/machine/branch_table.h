// A BranchInfo that is driven by a list of a target's conditional branches.
//
// A block ends in at most one conditional branch that the analysis sees, and then at most one jump. An earlier
// conditional branch counts as part of the block's body, which is all that layout needs: `jne a; jp a; jmp b` still
// becomes `jne a; jnp b` when `a` comes next.
#pragma once

#include "machine/target.h"

namespace lathe::machine {

// An instruction with one block among its operands, and at most three others.
struct ConditionalBranch {
  static constexpr u8 no_code = 255;

  Opcode opcode;
  Opcode reversed;
  u8 target;          // The position of the block.
  u8 code = no_code;  // The position of any immediate whose lowest bit negates the condition.
};

class BranchTable final : public BranchInfo {
 public:
  using Code = Span<const Inst>;

  // `jump` has the block as its only operand.
  constexpr BranchTable(Opcode jump, Span<const ConditionalBranch> rows) : jump_(jump), rows_(rows) {}

  std::optional<Branch> analyze(const Function& function, Code code) const override;
  Code remove(const Function& function, Code code) const override;
  void insert(Function& function, const Branch& branch, ir::LocationId location, Vec<Inst>& code) const override;
  Branch::Condition reverse(const Branch::Condition& condition) const override;

 private:
  const ConditionalBranch* find(Opcode opcode) const;

  Opcode jump_;
  Span<const ConditionalBranch> rows_;
};

}  // namespace lathe::machine
