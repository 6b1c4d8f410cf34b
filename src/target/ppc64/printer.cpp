#include "target/ppc64/printer.h"

#include "target/ppc64/encoding.h"
#include "target/ppc64/modifier.h"

namespace lathe::ppc64 {

void print_instruction(machine::Opcode opcode, const machine::Operand* operands, const machine::SymbolNames& names,
                       std::string& out) {
  // IBM's assembler takes the upper half of a cell's offset only as a displacement.
  static constexpr Syntax addis_of_cell{"addis $, $($)",
                                        {{0, OperandType::gpr}, {2, OperandType::imm}, {1, OperandType::base}}};
  const bool names_cell = opcode == ADDIS && operands[2].is_symbol() && operands[2].detail >= aix_cell;
  const Syntax& syntax = names_cell ? addis_of_cell : syntaxes[opcode];
  const Field* field = syntax.fields;
  out += '\t';
  for (const char* letter = syntax.text; *letter; ++letter) {
    if (*letter != '$') {
      out += *letter == '.' && letter[1] == '+' ? names.own_address() : *letter;
      continue;
    }
    const machine::Operand& operand = operands[field->index];
    if (operand.is_symbol()) {
      names.append_reference(out, operand.symbol(), modifiers[operand.detail].relocation);
      out += modifiers[operand.detail].suffix;
    } else {
      append(out, field_value(opcode, *field, operand));
    }
    ++field;
  }
  out += '\n';
}

}  // namespace lathe::ppc64
