// Fills in an inline assembly template, and prints or assembles the result. The modifiers are those of GCC's manual,
// "x86 Operand Modifiers".

#include "target/x86_64/inline_asm.h"

#include <algorithm>
#include <charconv>

#include "machine/inline_asm.h"
#include "target/x86_64/assembler.h"
#include "target/x86_64/instruction_writer.h"
#include "target/x86_64/printer.h"

namespace lathe::x86_64 {
namespace {

using machine::Function;
using machine::Inst;
using machine::Operand;
using Kind = AsmOperand::Kind;

class Statement final : machine::AsmOperandPrinter {
 public:
  Statement(const Function& function, const Inst& inst, const machine::SymbolNames& names)
      : source(*function.source.tables().calls[function.operands(inst)[0].value].assembly),
        function_(function),
        inst_(inst),
        names_(names),
        slots_(function.arena()) {
    const Function::Operands operands = function.operands(inst);
    for (u32 at = 1; at < operands.size() && operands[at].kind == machine::OperandKind::immediate;) {
      slots_.push_back({std::bit_cast<AsmOperand>(operands[at].value), operands.data() + at + 1});
      at += 1 + slots_.back().shape.operand_count();
    }
    check_reserved_registers();
  }

  // Appends whole lines, and leaves the assembler in AT&T syntax.
  void append_text(std::string& out) const {
    if (!source.text.empty()) {
      out += source.is_intel ? "\t.intel_syntax noprefix\n\t" : "\t";
      expand(source.text, out);
      out += source.is_intel ? "\n\t.att_syntax\n" : "\n";
    }
    append_stubs(out);
  }

  const ir::InlineAsm& source;

 private:
  struct Slot {
    AsmOperand shape;
    const Operand* operands;
  };

  void check_reserved_registers() const {
    machine::RegSet touched = function_.clobbers(inst_);
    for (const Operand& operand : function_.operands(inst_))
      if (operand.is_vreg() && operand.has(Operand::fixed)) touched.add(operand.reg);
    for (const machine::Reg reg : touched& function_.frame.reserved)
      unsupported("inline assembly that takes %", register_name(reg, 8), ", which this function's frame needs");
  }

  void expand(std::string_view text, std::string& out) const {
    machine::expand_asm_template(function_, inst_, text, {source.is_intel, "#"}, *this, out);
  }

  // Number 0 is the way on to the next block, and the number after the last label is the stubs' end.
  void append_label(u32 number, std::string& out) const { expand(concat(".Lgoto${:uid}_", number), out); }

  void append_stubs(std::string& out) const {
    auto is_label = [](const Slot& slot) { return slot.shape.kind == Kind::label; };
    const u32 count = std::ranges::count_if(slots_, is_label);
    if (count == 0) return;
    const machine::Reg choice = std::ranges::find_if(slots_, is_label)->operands->reg;
    for (u32 number = 0; number <= count; ++number) {
      append_label(number, out);
      append(out, ":\n\tmovl $", number, ", %", register_name(choice, 4), '\n');
      if (number < count) out += "\tjmp ";
      append_label(count + 1, out);
      out += number < count ? "\n" : ":\n";
    }
  }

  void print(u32 index, char modifier, std::string& out) const override {
    if (index >= slots_.size()) fail("inline assembly has no operand ", index);
    const Slot& slot = slots_[index].shape.kind == Kind::same ? slots_[slots_[index].shape.detail] : slots_[index];
    bool is_valid = true;
    switch (slot.shape.kind) {
      case Kind::reg: is_valid = print_register(slot.operands->reg, slot.shape.size, modifier, out); break;
      case Kind::address: is_valid = print_address(Address::from(slot.operands), modifier, out); break;
      case Kind::immediate:
      case Kind::symbol: is_valid = print_constant(slot, modifier, out); break;
      case Kind::x87: append(out, source.is_intel ? "" : "%", "st(", slot.shape.detail, ')'); break;
      case Kind::label: append_label(slot.shape.detail, out); break;
      default: is_valid = false;
    }
    if (!is_valid) fail("invalid use of operand ", index, " in inline assembly");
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
    const i64 number = function_.immediate(slot.operands[is_symbol]);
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

  const Function& function_;
  const Inst& inst_;
  const machine::SymbolNames& names_;
  Vec<Slot> slots_;
};

// Gives the symbols among the operands names that survive the assembler and lead back to them.
class Placeholders final : public machine::SymbolNames {
 public:
  void append_name(std::string& out, emit::Symbol symbol) const override {
    append(out, prefix, static_cast<u32>(symbol.kind), '.', symbol.index);
  }

  static std::optional<emit::Symbol> find(std::string_view name, Function::Operands operands) {
    if (!name.starts_with(prefix)) return {};
    for (const Operand& operand : operands) {
      std::string candidate;
      if (operand.is_symbol()) Placeholders().append_name(candidate, operand.symbol());
      if (candidate == name) return operand.symbol();
    }
    return {};
  }

 private:
  static constexpr std::string_view prefix = ".operand.";
};

// A function's code can carry bytes and fixups, but not symbols, other sections or a demand for alignment.
bool is_plain_code(const Assembler& assembler) {
  return !assembler.names_sections && assembler.sections[0].shape.align_log2 == 0 &&
         std::ranges::none_of(assembler.symbols, [](const Assembler::Symbol& symbol) {
           return symbol.has_attributes() || (symbol.is_defined() && !symbol.is_temporary());
         });
}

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

u32 AsmOperand::operand_count() const {
  switch (kind) {
    case Kind::reg:
    case Kind::immediate: return 1;
    case Kind::address: return Address::operand_count;
    case Kind::symbol: return 2;
    case Kind::label: return detail == 1;
    default: return 0;
  }
}

void print_inline_asm(const Function& function, const Inst& inst, const machine::SymbolNames& names, std::string& out) {
  std::string text;
  Statement(function, inst, names).append_text(text);
  append(out, "\t#APP\n", respell_for_gnu(text), "\t#NO_APP\n");
}

void encode_inline_asm(const Function& function, const Inst& inst, Vec<u8>& bytes, Vec<machine::Fixup>& fixups) {
  const Placeholders placeholders;
  const Statement statement(function, inst, placeholders);
  std::string text;
  statement.append_text(text);
  if (text.empty()) return;

  Assembler assembler(function.arena());
  assembler.assemble(text);
  if (!is_plain_code(assembler)) machine::AsmScanner(statement.source.text).give_up();

  for (machine::Fixup fixup : assembler.sections[0].fixups) {
    const Assembler::Symbol& symbol = assembler.symbols[fixup.symbol.index];
    const size_t mention = statement.source.text.find(symbol.name);
    if (const std::optional<emit::Symbol> operand = Placeholders::find(symbol.name, function.operands(inst))) {
      fixup.symbol = *operand;
    } else if (!symbol.is_defined() && mention != std::string_view::npos) {
      // The name must outlive the function, as the template does.
      fixup.symbol.index = function.source.tables().external(statement.source.text.substr(mention, symbol.name.size()));
    } else {
      machine::AsmScanner(statement.source.text).give_up();
    }
    fixup.offset += bytes.size();
    fixups.push_back(fixup);
  }
  bytes.append(assembler.sections[0].bytes);
}

}  // namespace lathe::x86_64
