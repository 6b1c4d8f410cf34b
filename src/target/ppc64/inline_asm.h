// The text of a statement of inline assembly, after allocation. machine/asm_statement.h describes its operands.
#pragma once

#include "machine/encoder.h"

namespace lathe::ppc64 {

// The `detail` of a register operand that the template sees as r0. Since any reload may destroy that, the value comes
// and goes in another register, and the statement's own text moves it.
inline constexpr u16 by_way_of_r0 = 1;

void print_inline_asm(const machine::Function& function, const machine::Inst& inst, const machine::SymbolNames& names,
                      std::string& out);
// There is no built-in assembler: this throws machine::NeedsAssembler unless the statement has no code.
void encode_inline_asm(const machine::Function& function, const machine::Inst& inst);
// A generous guess. If it is too small, the assembler may report a branch that is out of reach.
u32 estimate_inline_asm_size(const machine::Function& function, const machine::Inst& inst);

}  // namespace lathe::ppc64
