// Inline assembly after allocation. machine/asm_statement.h describes the operands of INLINEASM.
#pragma once

#include "machine/encoder.h"

namespace lathe::aarch64 {

void print_inline_asm(const machine::Function& function, const machine::Inst& inst, const machine::SymbolNames& names,
                      std::string& out);
// Throws machine::NeedsAssembler for what the built-in assembler does not know.
void encode_inline_asm(const machine::Function& function, const machine::Inst& inst, Vec<u8>& bytes,
                       Vec<machine::Fixup>& fixups);
// A generous guess. If it is too small, the assembler may report a branch that is out of reach.
u32 estimate_inline_asm_size(const machine::Function& function, const machine::Inst& inst);

}  // namespace lathe::aarch64
