// Inline assembly in machine IR: the operands of INLINEASM, and the text that they give after allocation.
//
// The first operand indexes ir::Tables::calls. Then comes, for each operand of the template, an immediate that holds
// an AsmOperand, followed by as many machine operands as that immediate's `detail` says. The rest concern only the
// allocator.
#pragma once

#include "machine/encoder.h"
#include "machine/inline_asm.h"

namespace lathe::machine {

class Assembler;

struct AsmOperand {
  enum class Kind : u8 {
    reg,        // One register. `detail` is the target's.
    address,    // As many operands as the target likes.
    immediate,  // One.
    symbol,     // The symbol, then an offset.
    flag,       // None: an output in the flags, whose `detail` is the target's condition.
    special,    // None: a place that only the target knows, such as the x87 stack.
    same,       // None: an input in the place of output number `detail`.
    // A destination of `asm goto`, numbered from 1 by `detail`. The template jumps to a stub that loads this number,
    // so that to the allocator the statement is an ordinary instruction with one more result. The first label is
    // followed by the register that receives the number.
    label,
  };

  Kind kind;
  u8 size;  // Of a register's value, in bytes.
  u16 detail;
};

const ir::InlineAsm& asm_source(const Function& function, const Inst& inst);

// One allocated statement. A target derives from it to spell its operands.
class AsmStatement : AsmOperandPrinter {
 public:
  // The filled-in template and what `asm goto` needs after it, as whole lines.
  std::string text() const;
  // Appends that between the comments with which compilers mark it.
  void append_marked(std::string& out) const;
  // For a target with no assembler of its own: throws NeedsAssembler unless the text is blank.
  void require_no_code() const;
  // For a target that has one: appends the code of a text whose symbols are Placeholders.
  void assemble(Assembler& assembler, std::string_view text, Vec<u8>& bytes, Vec<Fixup>& fixups) const;

  const ir::InlineAsm& source;

 protected:
  using Kind = AsmOperand::Kind;

  struct Slot {
    AsmOperand shape;
    const Operand* operands;
  };

  // `variant` is which of `$(a$|b$)` the target takes.
  AsmStatement(const Function& function, const Inst& inst, const SymbolNames& names, std::string_view comment,
               u32 variant = 0);
  ~AsmStatement() = default;

  // For a target that puts lines of its own around these two.
  virtual void append_text(std::string& out) const;
  void append_template(std::string& out) const;
  void append_stubs(std::string& out) const;

  // Never given a label or `same`. `modifier` is 0 if there is none. False if it does not suit the operand.
  virtual bool print_operand(const Slot& slot, char modifier, std::string& out) const = 0;
  // Append one instruction's line. The first may change nothing but its register.
  virtual void append_load(Reg reg, u32 number, std::string& out) const = 0;
  virtual void append_jump(std::string_view label, std::string& out) const = 0;

  // Refuses a statement that takes one of these registers away from the frame. `prefix` comes before their names.
  void check_reserved_registers(RegSet among, std::string_view prefix = {}) const;
  // An immediate, or a symbol's offset.
  i64 number(const Slot& slot) const { return function_.immediate(slot.operands[slot.shape.kind == Kind::symbol]); }
  void append_symbol(const Slot& slot, std::string& out) const;  // With its offset.

  const Function& function_;
  const Inst& inst_;
  const SymbolNames& names_;
  Vec<Slot> slots_;

 private:
  void print(u32 index, char modifier, std::string& out) const final;
  void expand(std::string_view text, std::string& out) const;
  std::string label(u32 number) const;

  AsmDialect dialect_;
};

// Gives the symbols among a statement's operands names that survive an assembler and lead back to them.
class Placeholders final : public SymbolNames {
 public:
  void append_name(std::string& out, emit::Symbol symbol) const override;
  static std::optional<emit::Symbol> find(std::string_view name, Function::Operands operands);
};

// A generous guess at a statement's size, for a machine whose instructions have at most four bytes. Directives that
// can make any amount of code give `beyond_reach`.
u32 estimate_asm_size(const Function& function, const Inst& inst, u32 beyond_reach);

}  // namespace lathe::machine
