// Analyses, removes and inserts the branches that end a PPC64 block.
#pragma once

#include "machine/target.h"

namespace lathe::ppc64 {

class BranchInfo final : public machine::BranchInfo {
 public:
  using Code = Span<const machine::Inst>;

  std::optional<machine::Branch> analyze(const machine::Function& function, Code code) const override;
  Code remove(const machine::Function& function, Code code) const override;
  void insert(machine::Function& function, const machine::Branch& branch, ir::LocationId location,
              Vec<machine::Inst>& code) const override;
  machine::Branch::Condition reverse(const machine::Branch::Condition& condition) const override;
};

}  // namespace lathe::ppc64
