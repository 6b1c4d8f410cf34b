// Inline assembly in machine IR: the operands of INLINEASM, and the text that they give after allocation.
//
// The first operand indexes ir::Tables::calls. Then comes, for each operand of the template, an immediate that holds
// an AsmOperand, followed by the machine operands that its kind calls for. The rest concern only the allocator.
#pragma once

#include "machine/encoder.h"

namespace lathe::x86_64 {

struct AsmOperand {
  enum class Kind : u8 {
    reg,        // One register.
    address,    // Three operands.
    immediate,  // One.
    symbol,     // The symbol, then an offset.
    x87,        // None: `detail` is its position on the stack.
    flag,       // None: `detail` is its Condition.
    same,       // None: an input in the place of output number `detail`.
    // A destination of `asm goto`, numbered from 1 by `detail`. The template jumps to a stub that loads this number,
    // so that to the allocator the statement is an ordinary instruction with one more result. The first label is
    // followed by the register that receives the number.
    label,
  };

  u32 operand_count() const;

  Kind kind;
  u8 size;  // Of a register's value, in bytes.
  u16 detail;
};

// Rewrites the two habits of LLVM's assembler that Rust's output has and GNU's assembler lacks: comments that start
// with `//`, and a bare `.intel_syntax` that means `noprefix`.
std::string respell_for_gnu(std::string_view text);

void print_inline_asm(const machine::Function& function, const machine::Inst& inst, const machine::SymbolNames& names,
                      std::string& out);
// May throw machine::NeedsAssembler.
void encode_inline_asm(const machine::Function& function, const machine::Inst& inst, Vec<u8>& bytes,
                       Vec<machine::Fixup>& fixups);

}  // namespace lathe::x86_64
