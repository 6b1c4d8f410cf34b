// The code that puts a constant in a register, once registers are allocated.
#pragma once

#include "machine/function.h"

namespace lathe::ppc64 {

// The same question as in symbols.h, of any symbol operand.
bool is_near_toc(const ir::Module& module, machine::Operand symbol);

// Appends up to five instructions, which write only `reg`. It may be r0.
void load_immediate(machine::Function& function, machine::Reg reg, i64 number, ir::LocationId location,
                    Vec<machine::Inst>& code);

// If `inst` is a pseudo of instructions_select.def, appends what it stands for. Frame lowering calls this.
bool expand_constant(machine::Function& function, const machine::Inst& inst, Vec<machine::Inst>& code);

}  // namespace lathe::ppc64
