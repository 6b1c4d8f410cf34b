#include "target/ppc64/printer.h"

#include "target/ppc64/encoding.h"
#include "target/ppc64/modifier.h"

namespace lathe::ppc64 {

void print_instruction(machine::Opcode opcode, const machine::Operand* operands, const machine::SymbolNames& names,
                       std::string& out) {
  const Syntax& syntax = syntaxes[opcode];
  const Field* field = syntax.fields;
  out += '\t';
  for (const char* letter = syntax.text; *letter; ++letter) {
    if (*letter != '$') {
      out += *letter;
      continue;
    }
    const machine::Operand& operand = operands[field->index];
    if (operand.is_symbol()) {
      names.append_name(out, operand.symbol());
      out += modifiers[operand.detail].suffix;
    } else {
      append(out, field_value(opcode, *field, operand));
    }
    ++field;
  }
  out += '\n';
}

}  // namespace lathe::ppc64
