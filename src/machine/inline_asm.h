// The parts of inline assembly that are the same for every target: constraint strings and templates, as the LLVM
// Language Reference gives them under "Inline Assembler Expressions".
#pragma once

#include <optional>
#include <string>

#include "machine/function.h"

namespace lathe::machine {

// Every target gives a statement this row. It is the one pseudo-instruction that reaches the encoder.
constexpr bool is_inline_asm(const InstInfo& row) { return row.name == "INLINEASM"; }

// One constraint. Templates number them in order, but for clobbers.
struct AsmConstraint {
  enum class Kind : u8 { input, output, clobber, label };

  // The codes of an alternative, or of the last if there are fewer.
  std::string_view codes(u32 alternative = 0) const;

  Kind kind = Kind::input;
  bool is_early = false;
  bool is_indirect = false;  // Its argument points to the value.
  std::string_view text;     // The alternatives, with bars between them.
  // Its arguments or, for a direct output, its results. A value that the legaliser split has several.
  Slice values;

  bool is_result() const { return kind == Kind::output && !is_indirect; }
};

struct AsmConstraints {
  // Fails unless they agree with the call's arguments and results.
  AsmConstraints(const ir::Call& call, Arena& arena);

  Vec<AsmConstraint> operands;
  Vec<std::string_view> clobbers;  // Without their braces.
  u32 alternative_count = 1;
};

// Removes the first code from a list and returns it: a letter, `^` and two letters, a number, or a name in braces.
std::string_view take_constraint_code(std::string_view& codes);
// The output whose number is among the codes.
std::optional<u32> tied_output(std::string_view codes);

// The types of an operand's parts. An indirect operand has one, which only tells the size of what it points to.
ir::Type asm_operand_type(const ir::Signature& signature, const AsmConstraint& constraint, u32 part = 0);

// Refuses operands whose fixed registers the allocator could not satisfy.
void check_fixed_asm_registers(const Function& function, Span<const Operand> operands);

class AsmOperandPrinter {
 public:
  // `modifier` is 0 if there is none.
  virtual void print(u32 operand, char modifier, std::string& out) const = 0;

 protected:
  ~AsmOperandPrinter() = default;
};

struct AsmDialect {
  u32 variant;  // Which of `$(a$|b$)` it takes.
  std::string_view comment;
};

// Appends the text of one statement, which `inst` is a copy of.
void expand_asm_template(const Function& function, const Inst& inst, std::string_view text, const AsmDialect& dialect,
                         const AsmOperandPrinter& operands, std::string& out);

}  // namespace lathe::machine
