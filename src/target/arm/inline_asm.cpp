// Fills in an inline assembly template. The modifiers are those of the LLVM Language Reference, "Asm template argument
// modifiers".

#include "target/arm/inline_asm.h"

#include "machine/asm_statement.h"
#include "target/arm/finish.h"
#include "target/arm/printer.h"

namespace lathe::arm {
namespace {

using machine::Function;
using machine::Inst;

class Statement final : public machine::AsmStatement {
 public:
  Statement(const Function& function, const Inst& inst, const machine::SymbolNames& names)
      : AsmStatement(function, inst, names, "@") {
    check_reserved_registers(general_registers);
  }

 private:
  void append_load(machine::Reg reg, u32 number, std::string& out) const override {
    append(out, "\tmovw ", register_info.names[reg], ", #", number, '\n');
  }
  void append_jump(std::string_view label, std::string& out) const override { append(out, "\tb ", label, '\n'); }

  bool print_operand(const Slot& slot, char modifier, std::string& out) const override {
    switch (slot.shape.kind) {
      case Kind::reg:
        if (modifier == 'a') return print_address(slot.operands->reg, 0, out);
        return slot.operands->reg < s0 ? print_general(slot, modifier, out)
                                       : print_float(*slot.operands, modifier, out);
      case Kind::address: return print_address(slot.operands->reg, modifier, out);
      case Kind::immediate: return print_number(number(slot), modifier, out);
      case Kind::symbol:
        append_symbol(slot, out);
        return modifier == 0 || modifier == 'c' || modifier == 'a' || modifier == 'l';
      default: return false;
    }
  }

  static bool print_general(const Slot& slot, char modifier, std::string& out) {
    const machine::Reg reg = slot.operands->reg;
    const bool is_pair = slot.shape.detail == register_pair;
    if (modifier == 'M') {
      append(out, '{', register_info.names[reg], is_pair ? ", " : "", is_pair ? register_info.names[reg + 1] : "", '}');
      return true;
    }
    const bool is_high = modifier == 'H' || modifier == 'R';
    append_register(out, reg + (is_pair && is_high));
    return modifier == 0 || (is_pair && (is_high || modifier == 'Q'));
  }

  bool print_float(const machine::Operand& operand, char modifier, std::string& out) const {
    const u32 width = function_.width(operand.vreg());
    if (modifier == 'y' && width == single_width) {
      append(out, 'd', double_number(operand.reg), '[', operand.reg % 2, ']');
      return true;
    }
    const bool is_half = modifier == 'e' || modifier == 'f';
    append_register(out, operand.reg + (modifier == 'f' ? double_width : 0), is_half ? double_width : width);
    return is_half ? width == quad_width : modifier == 0 || modifier == 'P' || modifier == 'q';
  }

  static bool print_address(machine::Reg base, char modifier, std::string& out) {
    modifier == 'm' ? append_register(out, base) : append(out, '[', register_info.names[base], ']');
    return modifier == 0 || modifier == 'm' || modifier == 'a';
  }

  static bool print_number(i64 number, char modifier, std::string& out) {
    switch (modifier) {
      case 0: append(out, '#', number); return true;
      case 'a':
      case 'c': append(out, number); return true;
      case 'n': append(out, static_cast<i64>(-static_cast<u64>(number))); return true;
      case 'B': append(out, ~number); return true;
      case 'L': append(out, number & 0xffff); return true;
      default: return false;
    }
  }
};

}  // namespace

// A template may leave the assembler in the other mode, or in the old syntax.
void print_inline_asm(const Function& function, const Inst& inst, const machine::SymbolNames& names, std::string& out) {
  Statement(function, inst, names).append_marked(out);
  if (machine::asm_source(function, inst).text.find('.') != std::string_view::npos)
    append(out, "\t.syntax\tunified\n\t", is_thumb(function) ? ".thumb" : ".arm", '\n');
}

void encode_inline_asm(const Function& function, const Inst& inst) {
  Statement(function, inst, machine::Placeholders()).require_no_code();
}

u32 estimate_inline_asm_size(const Function& function, const Inst& inst) {
  constexpr u32 beyond_short_reach = 0x40000;  // Of all but the wide branches.
  return machine::estimate_asm_size(function, inst, beyond_short_reach);
}

}  // namespace lathe::arm
