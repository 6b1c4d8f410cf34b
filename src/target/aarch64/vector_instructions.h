// Which instruction does each vector operation. Legality and selection read the same tables, so they cannot disagree.
#pragma once

#include "ir/function.h"
#include "target/aarch64/opcodes.h"

namespace lathe::aarch64 {

// The main instruction of an operation that treats all lanes alike, by the type of its first operand. `nop` if there
// is none.
machine::Opcode vector_opcode(const ir::Inst& inst, ir::Type type);
machine::Opcode reduction_opcode(ir::Op op, ir::Type type);
// For convert_low.
bool has_vector_conversion(ir::Op op, ir::Type from, ir::Type to);
// Whether a shuffle keeps its operands' type, takes half of a register, or joins two.
bool is_plain_shuffle(const ir::Function& function, const ir::Inst& inst);

}  // namespace lathe::aarch64
