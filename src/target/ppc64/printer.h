// Spells PowerPC instructions for GNU's assembler, which by default takes registers as bare numbers.
#pragma once

#include "machine/encoder.h"

namespace lathe::ppc64 {

// Appends whole lines.
void print_instruction(machine::Opcode opcode, const machine::Operand* operands, const machine::SymbolNames& names,
                       std::string& out);

}  // namespace lathe::ppc64
