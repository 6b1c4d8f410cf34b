// Fills in an inline assembly template. The modifiers are those that GCC's manual gives with PowerPC's constraints.

#include "target/ppc64/inline_asm.h"

#include "machine/asm_statement.h"
#include "target/ppc64/registers.h"

namespace lathe::ppc64 {
namespace {

using machine::Function;
using machine::Inst;
using machine::Operand;

class Statement final : public machine::AsmStatement {
 public:
  Statement(const Function& function, const Inst& inst, const machine::SymbolNames& names)
      : AsmStatement(function, inst, names, "#", 1) {
    check_reserved_registers(general_registers);
  }

 private:
  void append_text(std::string& out) const override {
    for (const Slot& slot : slots_)
      if (is_r0(slot) && (!slot.operands->is_def() || slot.operands->has(Operand::tied)))
        append(out, "\tmr 0, ", slot.operands->reg, '\n');
    append_template(out);
    append_stubs(out);
    for (const Slot& slot : slots_)
      if (is_r0(slot) && slot.operands->is_def()) append(out, "\tmr ", slot.operands->reg, ", 0\n");
  }

  static bool is_r0(const Slot& slot) { return slot.shape.kind == Kind::reg && slot.shape.detail == by_way_of_r0; }

  void append_load(machine::Reg reg, u32 number, std::string& out) const override {
    append(out, "\tli ", reg, ", ", number, '\n');
  }
  void append_jump(std::string_view label, std::string& out) const override { append(out, "\tb ", label, '\n'); }

  bool print_operand(const Slot& slot, char modifier, std::string& out) const override {
    // These spell part of a mnemonic: for an immediate, and for the two kinds of address that no operand is given.
    if (modifier == 'I' && slot.shape.kind == Kind::immediate) out += 'i';
    if (modifier == 'I' || modifier == 'U' || modifier == 'X') return true;

    const machine::Reg reg = is_r0(slot) ? machine::Reg{r0} : slot.operands->reg;
    switch (slot.shape.kind) {
      case Kind::reg:
        if (modifier == 'a') return print_address(reg, 0, out);
        append(out, modifier == 'x' && reg >= f0 ? vsx_number(reg) : hardware_number(reg));
        return modifier == 0 || modifier == 'x';
      case Kind::address: return print_address(reg, modifier, out);
      case Kind::immediate:
        append(out, modifier == 'n' ? static_cast<i64>(-static_cast<u64>(number(slot))) : number(slot));
        return modifier == 0 || modifier == 'c' || modifier == 'n' || modifier == 'a';
      case Kind::symbol:
        append_symbol(slot, out);
        return modifier == 0 || modifier == 'c' || modifier == 'a' || modifier == 'l';
      default: return false;
    }
  }

  static bool print_address(machine::Reg base, char modifier, std::string& out) {
    modifier == 'y' ? append(out, "0, ", base) : append(out, modifier == 'L' ? "8(" : "0(", base, ')');
    return modifier == 0 || modifier == 'y' || modifier == 'L';
  }
};

}  // namespace

void print_inline_asm(const Function& function, const Inst& inst, const machine::SymbolNames& names, std::string& out) {
  Statement(function, inst, names).append_marked(out);
}

void encode_inline_asm(const Function& function, const Inst& inst) {
  Statement(function, inst, machine::Placeholders()).require_no_code();
}

u32 estimate_inline_asm_size(const Function& function, const Inst& inst) {
  return machine::estimate_asm_size(function, inst, 0x8000);
}

}  // namespace lathe::ppc64
