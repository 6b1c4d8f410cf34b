// Inline assembly, after allocation.
#pragma once

#include "machine/encoder.h"

namespace lathe::hexagon {

void print_inline_asm(const machine::Function& function, const machine::Inst& inst, const machine::SymbolNames& names,
                      std::string& out);
// Throws NeedsAssembler, unless the statement is empty.
void encode_inline_asm(const machine::Function& function, const machine::Inst& inst);

}  // namespace lathe::hexagon
