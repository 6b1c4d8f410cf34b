// The text of a statement of inline assembly, after allocation. machine/asm_statement.h describes its operands.
#pragma once

#include "machine/encoder.h"

namespace lathe::arm {

// The `detail` of a register operand whose second word is in the next register.
inline constexpr u16 register_pair = 1;

void print_inline_asm(const machine::Function& function, const machine::Inst& inst, const machine::SymbolNames& names,
                      std::string& out);
// There is no built-in assembler: this throws machine::NeedsAssembler unless the statement has no code.
void encode_inline_asm(const machine::Function& function, const machine::Inst& inst);
// A generous guess. If it is too small, the assembler may report a branch or a literal that is out of reach.
u32 estimate_inline_asm_size(const machine::Function& function, const machine::Inst& inst);

}  // namespace lathe::arm
