// Which blocks of lowered code need the flags that they are entered with. Few ever do.
#pragma once

#include <utility>

#include "target/arm/finish.h"
#include "target/arm/opcodes.h"

namespace lathe::arm {

class FlagLiveness {
 public:
  explicit FlagLiveness(const machine::Function& function)
      : function_(function), at_start_(function.arena(), function.block_count()) {}

  void compute() {
    constexpr u32 most_rounds = 8;
    for (u32 round = 0; round < most_rounds; ++round)
      if (!propagate()) return;
    at_start_.assign(at_start_.size(), true);
  }

  bool at_start(ir::BlockId block) const { return block && at_start_[block]; }

  bool before(const machine::Inst& inst, bool after) const {
    if (!is_real(inst)) return after;
    const machine::InstInfo& info = function_.info(inst);
    const machine::Function::Operands operands = function_.operands(inst);
    if (info.has(machine::InstInfo::reads_flags) || condition_of(operands) != Condition::always) return true;
    if (inst.opcode == B) return at_start(ir::BlockId(operands[0].value));
    return after && !info.has(machine::InstInfo::writes_flags | machine::InstInfo::barrier);
  }

 private:
  bool propagate() {
    bool has_changed = false;
    bool is_live = false;
    for (u32 i = function_.order.size(); i-- > 0;) {
      const Span<const machine::Inst> code = function_.code(function_.order[i]);
      for (u32 k = code.size(); k-- > 0;) is_live = before(code[k], is_live);
      has_changed |= is_live != std::exchange(at_start_[function_.order[i]], is_live);
    }
    return has_changed;
  }

  const machine::Function& function_;
  IdVec<ir::BlockId, bool> at_start_;
};

}  // namespace lathe::arm
