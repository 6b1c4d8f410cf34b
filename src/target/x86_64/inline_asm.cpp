// Fills in an inline assembly template, and prints or assembles the result. The modifiers are those of GCC's manual,
// "x86 Operand Modifiers".

#include "target/x86_64/inline_asm.h"

#include <algorithm>

#include "machine/asm_statement.h"
#include "target/x86_64/assembler.h"
#include "target/x86_64/instruction_writer.h"
#include "target/x86_64/printer.h"

namespace lathe::x86_64 {
namespace {

using machine::Function;
using machine::Inst;
using machine::Operand;
using machine::Placeholders;

class Statement final : public machine::AsmStatement {
 public:
  Statement(const Function& function, const Inst& inst, const machine::SymbolNames& names)
      : AsmStatement(function, inst, names, "#", machine::asm_source(function, inst).is_intel) {
    check_reserved_registers(general_registers | vector_registers, "%");
  }

 private:
  // Appends whole lines, and leaves the assembler in AT&T syntax.
  void append_text(std::string& out) const override {
    const bool changes_syntax = source.is_intel && !source.text.empty();
    if (changes_syntax) out += "\t.intel_syntax noprefix\n";
    append_template(out);
    if (changes_syntax) out += "\t.att_syntax\n";
    append_stubs(out);
  }

  void append_load(machine::Reg reg, u32 number, std::string& out) const override {
    append(out, "\tmovl $", number, ", %", register_name(reg, 4), '\n');
  }
  void append_jump(std::string_view label, std::string& out) const override { append(out, "\tjmp ", label, '\n'); }

  bool print_operand(const Slot& slot, char modifier, std::string& out) const override {
    switch (slot.shape.kind) {
      case Kind::reg: return print_register(slot.operands->reg, slot.shape.size, modifier, out);
      case Kind::address: return print_address(Address::from(slot.operands), modifier, out);
      case Kind::immediate:
      case Kind::symbol: return print_constant(slot, modifier, out);
      case Kind::special: append(out, source.is_intel ? "" : "%", "st(", slot.shape.detail, ')'); return true;
      default: return false;
    }
  }

  bool print_register(machine::Reg reg, u32 size, char modifier, std::string& out) const {
    const bool is_general = reg < xmm0;
    if (modifier == 'a' && is_general) return print_address({Operand::physical(reg)}, 0, out);
    if (const size_t width = std::string_view("bwkq").find(modifier); width != std::string_view::npos) {
      if (is_general) size = 1 << width;
    } else if (modifier == 'h' && reg <= rbx) {
      reg += first_high_byte;
    } else if ((modifier == 'x' || modifier == 't') && !is_general) {
      size = modifier == 'x' ? 16 : 32;
    } else if (modifier == 'A' || modifier == 'n') {
      if (!source.is_intel) out += modifier == 'A' ? '*' : '-';
    } else if (modifier != 0 && modifier != 'V' && modifier != 'P' && modifier != 'c') {
      return false;
    }
    append(out, source.is_intel || modifier == 'V' ? "" : "%", register_name(reg, size));
    return true;
  }

  bool print_address(Address address, char modifier, std::string& out) const {
    if (modifier == 'H') address.displacement = static_cast<u32>(address.displacement) + 8;
    if (modifier == 'P' && address.base.is_symbol() && address.base.detail == relative) address.base.detail = absolute;
    Printer printer({}, names_, out);
    source.is_intel ? printer.intel_address(address) : printer.address(address);
    return modifier == 0 || std::string_view("HPabhwkq").find(modifier) != std::string_view::npos;
  }

  bool print_constant(const Slot& slot, char modifier, std::string& out) const {
    const bool is_symbol = slot.shape.kind == Kind::symbol;
    const i64 number = this->number(slot);
    const bool is_bare = std::string_view("cPpaln").find(modifier) != std::string_view::npos;
    Printer printer({}, names_, out);
    if (!is_bare) out += !source.is_intel ? "$" : is_symbol ? "offset " : "";
    if (!is_symbol) {
      printer.number(modifier == 'n' ? -static_cast<u64>(number) : number);
    } else if (modifier == 'a' && function_.options.relocation_model == emit::RelocationModel::pic) {
      print_address({slot.operands[0], {}, static_cast<i32>(number)}, 0, out);
    } else {
      printer.symbol(slot.operands[0], number);
    }
    return is_bare ? !is_symbol || modifier != 'n'
                   : modifier == 0 || std::string_view("bhwkq").find(modifier) != std::string_view::npos;
  }
};

}  // namespace

std::string respell_for_gnu(std::string_view text) {
  constexpr std::string_view intel = ".intel_syntax";
  std::string out;
  for (size_t size; !text.empty(); text.remove_prefix(size)) {
    auto line = [&] { return text.substr(0, text.find('\n')); };
    size = text[0] == '"'           ? machine::quoted_size(text)
           : text.starts_with("/*") ? std::min(text.find("*/", 2), text.size() - 2) + 2
                                    : 1;
    if (text[0] == '#' || text.starts_with("//")) {
      size = line().size();
      append(out, '#', line().substr(1));
    } else if (text.starts_with(intel) && line().find("prefix") == text.npos) {
      size = intel.size();
      append(out, intel, " noprefix");
    } else {
      out += text.substr(0, size);
    }
  }
  return out;
}

void print_inline_asm(const Function& function, const Inst& inst, const machine::SymbolNames& names, std::string& out) {
  append(out, "\t#APP\n", respell_for_gnu(Statement(function, inst, names).text()), "\t#NO_APP\n");
}

void encode_inline_asm(const Function& function, const Inst& inst, Vec<u8>& bytes, Vec<machine::Fixup>& fixups) {
  const Placeholders placeholders;
  const Statement statement(function, inst, placeholders);
  const std::string text = statement.text();
  if (text.empty()) return;

  Assembler assembler(function.arena());
  statement.assemble(assembler, text, bytes, fixups);
}

}  // namespace lathe::x86_64
