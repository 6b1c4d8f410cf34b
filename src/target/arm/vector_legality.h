// Which NEON instruction does each lane-wise operation. Legality and selection both ask, so they cannot disagree.
#pragma once

#include "ir/function.h"
#include "target/arm/features.h"
#include "target/arm/opcodes.h"

namespace lathe::arm {

// The row for D registers of the instruction that does the main work, or `nop` if the operation is not legal.
machine::Opcode vector_opcode(Features features, const ir::Function& function, const ir::Inst& inst);

}  // namespace lathe::arm
