// The built-in assembler for inline and module assembly: every row of the instruction table, in its own syntax, and
// the commonest aliases.
#pragma once

#include "machine/assembler.h"
#include "target/aarch64/encoding.h"

namespace lathe::aarch64 {

class Assembler final : public machine::Assembler {
 public:
  explicit Assembler(Arena& arena) : machine::Assembler(arena, '\0', false) {}

 private:
  class RowMatcher;

  void begin_pass() override {}
  void assemble_statement(std::string_view mnemonic, machine::AsmScanner& scanner) override;
  void pad_code(Span<u8> out) const override;

  bool try_rows(std::string_view mnemonic, machine::AsmScanner& scanner);
  bool try_move(machine::AsmScanner& scanner);
  bool try_append(machine::Opcode opcode, const machine::Operand* operands);
};

// `#` marks an immediate, but at the start of a line it is a comment, which the assembler must be given as `//`.
std::string without_line_comments(std::string_view text);

void assemble_module(emit::Object& object);

}  // namespace lathe::aarch64
