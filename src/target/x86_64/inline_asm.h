// The text and bytes of a statement of inline assembly, after allocation. machine/asm_statement.h describes its
// operands: an address is three, and a `special` place is a position on the x87 stack.
#pragma once

#include "machine/encoder.h"

namespace lathe::x86_64 {

// Rewrites the two habits of LLVM's assembler that Rust's output has and GNU's assembler lacks: comments that start
// with `//`, and a bare `.intel_syntax` that means `noprefix`.
std::string respell_for_gnu(std::string_view text);

void print_inline_asm(const machine::Function& function, const machine::Inst& inst, const machine::SymbolNames& names,
                      std::string& out);
// May throw machine::NeedsAssembler.
void encode_inline_asm(const machine::Function& function, const machine::Inst& inst, Vec<u8>& bytes,
                       Vec<machine::Fixup>& fixups);

}  // namespace lathe::x86_64
