// Fills in an inline assembly template. The modifiers are those of GCC's manual, "AArch64 Operand Modifiers".

#include "target/aarch64/inline_asm.h"

#include "machine/asm_statement.h"
#include "target/aarch64/assembler.h"
#include "target/aarch64/printer.h"

namespace lathe::aarch64 {
namespace {

using machine::Function;
using machine::Inst;

class Statement final : public machine::AsmStatement {
 public:
  Statement(const Function& function, const Inst& inst, const machine::SymbolNames& names)
      : AsmStatement(function, inst, names, "//") {
    check_reserved_registers(general_registers - reserved_registers - machine::RegSet{x18});
  }

 private:
  bool print_operand(const Slot& slot, char modifier, std::string& out) const override {
    switch (slot.shape.kind) {
      case Kind::reg: return print_in_register(slot.operands->reg, modifier, out);
      case Kind::address: return print_in_register(slot.operands->reg, 'a', out) && (modifier == 0 || modifier == 'a');
      case Kind::symbol: append_symbol(slot, out); return modifier == 0 || modifier == 'c' || modifier == 'l';
      case Kind::immediate:
        if (number(slot) == 0 && (modifier == 'w' || modifier == 'x')) return print_in_register(xzr, modifier, out);
        append(out, modifier == 'n' ? static_cast<i64>(-static_cast<u64>(number(slot))) : number(slot));
        return modifier == 0 || std::string_view("cnwx").find(modifier) != std::string_view::npos;
      default: return false;
    }
  }

  static bool print_in_register(machine::Reg reg, char modifier, std::string& out) {
    if (reg >= v0 && reg <= v31) {
      append(out, modifier ? modifier : 'v', hardware_number(reg));
      return modifier == 0 || std::string_view("bhsdq").find(modifier) != std::string_view::npos;
    }
    if (modifier == 'a') out += '[';
    print_register(modifier == 'w' ? OperandType::w : OperandType::x, reg, out);
    if (modifier == 'a') out += ']';
    return modifier == 0 || modifier == 'w' || modifier == 'x' || modifier == 'a';
  }

  void append_load(machine::Reg reg, u32 number, std::string& out) const override {
    append(out, "\tmovz w", hardware_number(reg), ", #", number, '\n');
  }
  void append_jump(std::string_view label, std::string& out) const override { append(out, "\tb ", label, '\n'); }
};

}  // namespace

void print_inline_asm(const Function& function, const Inst& inst, const machine::SymbolNames& names, std::string& out) {
  Statement(function, inst, names).append_marked(out);
}

void encode_inline_asm(const Function& function, const Inst& inst, Vec<u8>& bytes, Vec<machine::Fixup>& fixups) {
  const machine::Placeholders placeholders;
  const Statement statement(function, inst, placeholders);
  const std::string text = statement.text();
  if (text.empty()) return;
  Assembler assembler(function.arena());
  const u32 start = bytes.size();
  statement.assemble(assembler, without_line_comments(text), bytes, fixups);
  if ((bytes.size() - start) % 4 != 0) machine::AsmScanner(statement.source.text).give_up();
}

u32 estimate_inline_asm_size(const Function& function, const Inst& inst) {
  constexpr u32 beyond_conditional_branches = 1 << 20;
  return machine::estimate_asm_size(function, inst, beyond_conditional_branches);
}

}  // namespace lathe::aarch64
