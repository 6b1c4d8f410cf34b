// Inline assembly in machine IR: the operands of INLINEASM, and the text that they give after allocation.
//
// The first operand indexes ir::Tables::calls. Then come three for each operand of the template: an immediate that
// holds its AsmKind, and two that the kind explains. The rest concern only the allocator.
#pragma once

#include "machine/encoder.h"

namespace lathe::ppc64 {

enum class AsmKind : u8 {
  reg,
  // The template sees r0. Since any reload may destroy that, the value comes or goes in this register, and the
  // statement's own text moves it.
  into_r0,
  out_of_r0,
  memory,     // The register that holds the address.
  immediate,  // The number.
  symbol,     // The symbol and an offset.
  same,       // An input in the place of the output with this number.
  // The destination of `asm goto`, which is the end of the statement. This register is 1 if the template jumped
  // there and else 0, so that to the allocator the statement is an ordinary instruction with one more result.
  label,
};

void print_inline_asm(const machine::Function& function, const machine::Inst& inst, const machine::SymbolNames& names,
                      std::string& out);
// There is no built-in assembler: this throws machine::NeedsAssembler unless the statement has no code.
void encode_inline_asm(const machine::Function& function, const machine::Inst& inst);
// A generous guess. If it is too small, the assembler may report a branch that is out of reach.
u32 estimate_inline_asm_size(const machine::Function& function, const machine::Inst& inst);

}  // namespace lathe::ppc64
