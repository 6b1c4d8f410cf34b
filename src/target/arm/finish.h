// The last pass over ARM code, which leaves what the encoder takes.
#pragma once

#include "machine/target.h"
#include "target/arm/operands.h"

namespace lathe::arm {

class Finisher final : public machine::Finisher {
 public:
  void finish(machine::Function& function) const override;
};

// Replaces branches around short blocks by predicates: if_conversion.cpp.
void predicate_short_blocks(machine::Function& function);

// A target's mode is its number among those of emit::Machine.
inline bool is_thumb(const machine::Function& function) { return function.target.mode == 1; }

inline bool is_real(const machine::Inst& inst) { return inst.opcode >= machine::generic::first_target; }

// Whether control can go on from an instruction to the next.
inline bool falls_through(const machine::Function& function, const machine::Inst& inst) {
  return !function.info(inst).has(machine::InstInfo::barrier) ||
         condition_of(function.operands(inst)) != Condition::always;
}
// The same for a block.
bool falls_through(const machine::Function& function, ir::BlockId block);

}  // namespace lathe::arm
