#include "machine/asm_statement.h"

#include <algorithm>

#include "machine/assembler.h"
#include "machine/target.h"

namespace lathe::machine {
namespace {

constexpr std::string_view placeholder_prefix = ".operand.";

// A function's code can carry bytes and fixups, but not symbols, other sections or a demand for alignment.
bool is_plain_code(const Assembler& assembler) {
  return !assembler.names_sections && assembler.sections[0].shape.align_log2 == 0 &&
         std::ranges::none_of(assembler.symbols, [](const Assembler::Symbol& symbol) {
           return symbol.has_attributes() || (symbol.is_defined() && !symbol.is_temporary());
         });
}

}  // namespace

const ir::InlineAsm& asm_source(const Function& function, const Inst& inst) {
  return *function.source.tables().calls[function.operands(inst)[0].value].assembly;
}

AsmStatement::AsmStatement(const Function& function, const Inst& inst, const SymbolNames& names,
                           std::string_view comment, u32 variant)
    : source(asm_source(function, inst)),
      function_(function),
      inst_(inst),
      names_(names),
      slots_(function.arena()),
      dialect_{variant, comment} {
  const Function::Operands operands = function.operands(inst);
  for (u32 at = 1; operands[at].kind == OperandKind::immediate; at += 1 + operands[at].detail)
    slots_.push_back({std::bit_cast<AsmOperand>(operands[at].value), operands.data() + at + 1});
}

void AsmStatement::check_reserved_registers(RegSet among, std::string_view prefix) const {
  RegSet touched = function_.clobbers(inst_);
  for (const Operand& operand : function_.operands(inst_))
    if (operand.is_vreg() && operand.has(Operand::fixed)) touched.add(operand.reg);
  const RegSet contested = touched & function_.frame.reserved & among;
  if (!contested.empty())
    unsupported("inline assembly that takes ", prefix, function_.target.registers.names[contested.first()],
                ", which this function's frame needs");
}

void AsmStatement::expand(std::string_view text, std::string& out) const {
  expand_asm_template(function_, inst_, text, dialect_, *this, out);
}

void AsmStatement::append_template(std::string& out) const {
  if (source.text.empty()) return;
  out += '\t';
  expand(source.text, out);
  out += '\n';
}

// Number 0 is the way on to the next block, and the number after the last label is the stubs' end.
std::string AsmStatement::label(u32 number) const {
  std::string name;
  expand(concat("${:private}goto${:uid}_", number), name);
  return name;
}

void AsmStatement::append_stubs(std::string& out) const {
  u32 count = 0;
  Reg choice = no_reg;
  for (const Slot& slot : slots_)
    if (slot.shape.kind == Kind::label && count++ == 0) choice = slot.operands->reg;
  if (count == 0) return;
  for (u32 number = 0; number <= count; ++number) {
    append(out, label(number), ":\n");
    append_load(choice, number, out);
    if (number < count) append_jump(label(count + 1), out);
  }
  append(out, label(count + 1), ":\n");
}

void AsmStatement::append_text(std::string& out) const {
  append_template(out);
  append_stubs(out);
}

std::string AsmStatement::text() const {
  std::string out;
  append_text(out);
  return out;
}

void AsmStatement::append_marked(std::string& out) const {
  append(out, '\t', dialect_.comment, "APP\n", text(), '\t', dialect_.comment, "NO_APP\n");
}

void AsmStatement::require_no_code() const {
  if (text().find_first_not_of(" \t\n") != std::string::npos)
    throw NeedsAssembler(concat("cannot assemble '", source.text, "'"));
}

void AsmStatement::assemble(Assembler& assembler, std::string_view text, Vec<u8>& bytes, Vec<Fixup>& fixups) const {
  assembler.assemble(text);
  if (!is_plain_code(assembler)) AsmScanner(source.text).give_up();

  for (Fixup fixup : assembler.sections[0].fixups) {
    const Assembler::Symbol& symbol = assembler.symbols[fixup.symbol.index];
    const size_t mention = source.text.find(symbol.name);
    if (const std::optional<emit::Symbol> operand = Placeholders::find(symbol.name, function_.operands(inst_))) {
      fixup.symbol = *operand;
    } else if (!symbol.is_defined() && mention != std::string_view::npos) {
      // The name must outlive the function, as the template does.
      fixup.symbol.index = function_.source.tables().external(source.text.substr(mention, symbol.name.size()));
    } else {
      AsmScanner(source.text).give_up();
    }
    fixup.offset += bytes.size();
    fixups.push_back(fixup);
  }
  bytes.append(assembler.sections[0].bytes);
}

void AsmStatement::print(u32 index, char modifier, std::string& out) const {
  if (index >= slots_.size()) fail("inline assembly has no operand ", index);
  const Slot& slot = slots_[index].shape.kind == Kind::same ? slots_[slots_[index].shape.detail] : slots_[index];
  if (slot.shape.kind == Kind::label)
    out += label(slot.shape.detail);
  else if (!print_operand(slot, modifier, out))
    fail("invalid use of operand ", index, " in inline assembly");
}

void AsmStatement::append_symbol(const Slot& slot, std::string& out) const {
  names_.append_name(out, slot.operands->symbol());
  if (const i64 offset = number(slot)) append(out, offset > 0 ? "+" : "", offset);
}

void Placeholders::append_name(std::string& out, emit::Symbol symbol) const {
  append(out, placeholder_prefix, static_cast<u32>(symbol.kind), '.', symbol.index);
}

std::optional<emit::Symbol> Placeholders::find(std::string_view name, Function::Operands operands) {
  if (!name.starts_with(placeholder_prefix)) return {};
  for (const Operand& operand : operands) {
    std::string candidate;
    if (operand.is_symbol()) Placeholders().append_name(candidate, operand.symbol());
    if (candidate == name) return operand.symbol();
  }
  return {};
}

u32 estimate_asm_size(const Function& function, const Inst& inst, u32 beyond_reach) {
  const std::string_view text = asm_source(function, inst).text;
  for (const std::string_view directive : {".rept", ".irp", ".space", ".skip", ".fill", ".zero"})
    if (text.find(directive) != text.npos) return beyond_reach;
  constexpr u32 room_for_alignment = 64;
  constexpr u32 room_for_an_operand = 8;  // A move, or the stub of a label.
  return room_for_alignment + room_for_an_operand * inst.operand_count + align_to(2 * text.size(), 4);
}

}  // namespace lathe::machine
