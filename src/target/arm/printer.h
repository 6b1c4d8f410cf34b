// Writes ARM instructions in the unified syntax.
#pragma once

#include "machine/encoder.h"
#include "target/arm/encoding.h"

namespace lathe::arm {

// Appends the line from which an assembler makes that form. The load of a literal has the pc and a block for its
// address.
void print_instruction(machine::Opcode opcode, const Form& form, Span<const machine::Operand> operands, bool is_thumb,
                       const machine::SymbolNames& names, std::string& out);

// `width` is in units, and does not matter for a general register.
void append_register(std::string& out, machine::Reg reg, u32 width = 1);
void append_addend(std::string& out, i32 addend);

// The addend of the symbol in a MOVW or a MOVT, which may follow it as a further operand.
inline i32 addend_after(Span<const machine::Operand> operands, u32 index) {
  if (index + 1 == operands.size()) return 0;
  const machine::Operand& next = operands[index + 1];
  return next.kind == machine::OperandKind::immediate && next.detail != predicate_mark ? next.number() : 0;
}

}  // namespace lathe::arm
