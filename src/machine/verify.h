// Checks the invariants that machine/function.h states. Whether an allocation is right is the symbolic checker's job.
#pragma once

#include "machine/function.h"

namespace lathe::machine {

// How far a function has come. Each form has its own invariants.
enum class Form : u8 {
  ssa,        // After selection: one definition for each virtual register, and it dominates the uses.
  allocated,  // No phis, and each virtual register operand has a register.
  laid_out,   // A block may fall through to the next.
  lowered,    // After frame lowering: no slots, pseudo-instructions or generic instructions but `unwind`.
};

// Throws an internal error that shows the instruction or block at fault.
void verify(const Function& function, Form form);

}  // namespace lathe::machine
