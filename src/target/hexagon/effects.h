// What allocated instructions do to registers and memory, and which registers hold something that is needed.
#pragma once

#include "machine/block_chain.h"
#include "machine/dependences.h"
#include "target/hexagon/encoding.h"

namespace lathe::hexagon {

// Of an operand that `row` says is a register.
inline machine::RegSet units_of(const machine::Operand& row, const machine::Operand& operand) {
  return machine::RegSet::of(operand.reg, row.detail == pair ? 2 : 1);
}

struct Traffic {
  machine::RegSet reads;
  machine::RegSet writes;
};

// Both look within its own packet, and so leave out a call's arguments and clobbers. `live_at_exit` is left empty.
Traffic traffic_of(machine::Opcode opcode, const machine::Operand* operands);
machine::Effects effects_of(machine::Opcode opcode, const machine::Operand* operands);

bool falls_through(const machine::Function& function, ir::BlockId block);

class Liveness {
 public:
  // Needs the edges. What it finds at a block's start stays true as blocks are predicated and joined.
  explicit Liveness(const machine::Function& function);

  machine::RegSet at_start(ir::BlockId block) const { return at_start_[block]; }
  // `next` is the block that follows, if any.
  machine::RegSet at_end(ir::BlockId block, ir::BlockId next) const;
  // What is needed if a branch or a return is taken.
  machine::RegSet at_exit(const machine::Inst& inst) const;
  machine::RegSet before(const machine::Inst& inst, machine::RegSet after) const;

 private:
  const machine::Function& function_;
  IdVec<ir::BlockId, machine::RegSet> at_start_;
  machine::RegSet at_indirect_jumps_;
  machine::RegSet at_landing_pads_;
};

}  // namespace lathe::hexagon
