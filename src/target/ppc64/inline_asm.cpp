// Fills in an inline assembly template. The modifiers are those that GCC's manual gives with PowerPC's constraints.

#include "target/ppc64/inline_asm.h"

#include "machine/inline_asm.h"
#include "target/ppc64/registers.h"

namespace lathe::ppc64 {
namespace {

using machine::Function;
using machine::Inst;
using machine::Operand;

std::string_view template_of(const Function& function, const Inst& inst) {
  return function.source.tables().calls[function.operands(inst)[0].value].assembly->text;
}

void check_reserved_registers(const Function& function, const Inst& inst) {
  machine::RegSet touched = function.clobbers(inst);
  for (const Operand& operand : function.operands(inst))
    if (operand.is_vreg() && operand.has(Operand::fixed)) touched.add(operand.reg);
  const machine::RegSet contested = touched & function.frame.reserved & general_registers;
  if (!contested.empty())
    unsupported("inline assembly that takes ", register_info.names[contested.first()],
                ", which this function's frame needs");
}

struct Slot {
  AsmKind kind;
  Operand value;
  Operand offset;
};

Vec<Slot> slots_of(const Function& function, const Inst& inst) {
  Vec<Slot> slots(function.arena());
  const Function::Operands operands = function.operands(inst);
  for (u32 at = 1; operands[at].kind == machine::OperandKind::immediate; at += 3)
    slots.push_back({static_cast<AsmKind>(operands[at].value), operands[at + 1], operands[at + 2]});
  return slots;
}

class Statement final : machine::AsmOperandPrinter {
 public:
  Statement(const Function& function, const Inst& inst, const machine::SymbolNames& names)
      : function_(function), inst_(inst), names_(names), slots_(slots_of(function, inst)) {}

  void append_text(std::string& out) const {
    for (const Slot& slot : slots_) {
      if (slot.kind == AsmKind::into_r0) append(out, "\tmr 0, ", slot.value.reg, '\n');
      if (slot.kind == AsmKind::label) append(out, "\tli ", slot.value.reg, ", 1\n");
    }
    out += '\t';
    expand(template_of(function_, inst_), out);
    out += '\n';
    for (const Slot& slot : slots_)
      if (slot.kind == AsmKind::label) expand(concat("\tli ", slot.value.reg, ", 0\n", label, ":\n"), out);
    for (const Slot& slot : slots_)
      if (slot.kind == AsmKind::out_of_r0) append(out, "\tmr ", slot.value.reg, ", 0\n");
  }

 private:
  static constexpr std::string_view label = ".Lgoto${:uid}";

  void expand(std::string_view text, std::string& out) const {
    machine::expand_asm_template(function_, inst_, text, {1, "#"}, *this, out);
  }

  void print(u32 index, char modifier, std::string& out) const override {
    if (index >= slots_.size()) fail("inline assembly has no operand ", index);
    const Slot& slot = slots_[index].kind == AsmKind::same ? slots_[slots_[index].value.value] : slots_[index];
    // These spell part of a mnemonic: for an immediate, and for the two kinds of address that no operand is given.
    if (modifier == 'I' && slot.kind == AsmKind::immediate) out += 'i';
    if (modifier == 'I' || modifier == 'U' || modifier == 'X') return;
    if (!print_slot(slot, modifier, out)) fail("invalid use of operand ", index, " in inline assembly");
  }

  bool print_slot(const Slot& slot, char modifier, std::string& out) const {
    const machine::Reg reg = slot.value.reg;
    switch (slot.kind) {
      case AsmKind::reg:
        if (modifier == 'a') return print_address(reg, 0, out);
        append(out, modifier == 'x' && reg >= f0 ? vsx_number(reg) : hardware_number(reg));
        return modifier == 0 || modifier == 'x';
      case AsmKind::memory: return print_address(reg, modifier, out);
      case AsmKind::immediate: {
        const u64 number = function_.immediate(slot.value);
        append(out, static_cast<i64>(modifier == 'n' ? -number : number));
        return modifier == 0 || modifier == 'c' || modifier == 'n' || modifier == 'a';
      }
      case AsmKind::symbol:
        names_.append_name(out, slot.value.symbol());
        if (const i64 offset = function_.immediate(slot.offset)) append(out, offset > 0 ? "+" : "", offset);
        return modifier == 0 || modifier == 'c' || modifier == 'a' || modifier == 'l';
      case AsmKind::label: expand(label, out); return modifier == 0 || modifier == 'l';
      default: out += '0'; return modifier == 0;
    }
  }

  static bool print_address(machine::Reg base, char modifier, std::string& out) {
    modifier == 'y' ? append(out, "0, ", base) : append(out, modifier == 'L' ? "8(" : "0(", base, ')');
    return modifier == 0 || modifier == 'y' || modifier == 'L';
  }

  const Function& function_;
  const Inst& inst_;
  const machine::SymbolNames& names_;
  const Vec<Slot> slots_;
};

}  // namespace

void print_inline_asm(const Function& function, const Inst& inst, const machine::SymbolNames& names, std::string& out) {
  check_reserved_registers(function, inst);
  out += "\t#APP\n";
  Statement(function, inst, names).append_text(out);
  out += "\t#NO_APP\n";
}

void encode_inline_asm(const Function& function, const Inst& inst) {
  check_reserved_registers(function, inst);
  const std::string_view text = template_of(function, inst);
  bool has_code = text.find_first_not_of(" \t\n") != text.npos;
  for (const Slot& slot : slots_of(function, inst))
    has_code |= slot.kind == AsmKind::into_r0 || slot.kind == AsmKind::out_of_r0 || slot.kind == AsmKind::label;
  if (has_code) throw machine::NeedsAssembler(concat("cannot assemble '", text, "'"));
}

u32 estimate_inline_asm_size(const Function& function, const Inst& inst) {
  const std::string_view text = template_of(function, inst);
  // Directives that make any amount of code put the statement beyond every conditional branch's reach.
  for (const std::string_view directive : {".rept", ".irp", ".space", ".skip", ".fill", ".zero"})
    if (text.find(directive) != text.npos) return 0x8000;
  constexpr u32 room_for_moves_and_alignment = 64;
  return room_for_moves_and_alignment + align_to(2 * text.size(), 4);
}

}  // namespace lathe::ppc64
