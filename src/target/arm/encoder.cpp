#include "target/arm/encoder.h"

#include "emit/data.h"
#include "target/arm/inline_asm.h"
#include "target/arm/modifier.h"
#include "target/arm/printer.h"

namespace lathe::arm {
namespace {

using machine::Function;
using machine::Inst;
using machine::Opcode;
using machine::Operand;
using Operands = Span<const Operand>;

constexpr u32 word_size = 4;

// "ELF for the Arm Architecture", "Relocation codes".
enum Relocation : u8 {
  thumb_call = 10,
  arm_call = 28,
  arm_jump = 29,
  thumb_jump = 30,
  relative31 = 42,
  arm_movw = 43,
  arm_movt = 44,
  thumb_movw = 47,
  thumb_movt = 48,
};

// The position of the symbol that an instruction names, if it is one of the few that can.
std::optional<u32> find_symbol(Opcode opcode, Operands operands) {
  const Opcode row = original_of(opcode);
  if (row != B && row != BL && row != MOVW && row != MOVT) return {};
  const u32 index = row == MOVT ? 2 : row == MOVW;
  return operands[index].is_symbol() ? std::optional(index) : std::nullopt;
}

Relocation relocation_of(Opcode opcode, Operands operands, bool is_thumb) {
  switch (original_of(opcode)) {
    case MOVW: return is_thumb ? thumb_movw : arm_movw;
    case MOVT: return is_thumb ? thumb_movt : arm_movt;
    // The linker cannot turn a conditional call into `blx`.
    case BL: return is_thumb ? thumb_call : condition_of(operands) == Condition::always ? arm_call : arm_jump;
    default: return is_thumb ? thumb_jump : arm_jump;
  }
}

// With the addend in the place of any symbol.
Encoded encode_inst(Opcode opcode, Operands operands, bool is_thumb) {
  const std::optional<u32> symbol = find_symbol(opcode, operands);
  if (!symbol) return encode_instruction(opcode, operands, is_thumb);
  Operand numbers[] = {operands[0], {}, {}, predicate(condition_of(operands))};
  numbers[*symbol] = Operand::immediate(*symbol == 0 ? -pc_bias(is_thumb) : addend_after(operands, *symbol) & 0xffff);
  return encode_instruction(opcode, numbers, is_thumb, word_size);
}

void encode_word(Operands operands, Vec<u8>& bytes, Vec<machine::Fixup>& fixups) {
  const Operand& value = operands[0];
  if (value.is_symbol())
    fixups.push_back({bytes.size(), modifiers[value.detail].relocation, value.symbol(), operands[1].number()});
  emit::store_integer(bytes.extend(word_size), value.is_symbol() ? 0 : value.value, word_size, false);
}

// One that is relative to the pc has its own block as a third operand.
void print_word(Operands operands, bool is_thumb, const machine::SymbolNames& names, std::string& out) {
  const Operand& value = operands[0];
  out += "\t.long\t";
  if (!value.is_symbol()) return append(out, value.value, '\n');
  const ModifierInfo& modifier = modifiers[value.detail];
  names.append_name(out, value.symbol());
  out += modifier.suffix;
  append_addend(out, operands[1].number());
  if (modifier.is_pc_relative) {
    out += "-(";
    names.append_name(out, operands[2].symbol());
    // The relocations that have a suffix take off the word's own address.
    append(out, anchor_suffix, '+', pc_bias(is_thumb), modifier.suffix.empty() ? ")" : "-.)");
  }
  out += '\n';
}

}  // namespace

Encoded encode_instruction(Opcode opcode, Operands operands, bool is_thumb, u32 least_size) {
  if (const Encoded encoded = try_to_encode(opcode, operands, is_thumb, least_size)) return encoded;
  std::string text;
  for (const Operand& operand : operands.first(std::min(operands.size(), instruction_table[opcode].operands.size())))
    operand.is_register() ? append(text, ' ', register_info.names[operand.reg]) : append(text, ' ', operand.number());
  internal_error(instruction_table[opcode].name, text, " has no encoding in ", is_thumb ? "Thumb" : "A32");
}

void store_instruction(const Encoded& encoded, bool is_thumb, u8* out) {
  const u32 size = encoded.form->size();
  emit::store_integer(out, is_thumb && size == word_size ? std::rotl(encoded.word, 16) : encoded.word, size, false);
}

void store_addend(u32 relocation, i64 addend, u8* field) {
  for (const u32 in_place : {thumb_call, arm_call, arm_jump, thumb_jump, arm_movw, arm_movt, thumb_movw, thumb_movt})
    if (relocation == in_place) return;
  emit::store_integer(field, relocation == relative31 ? addend & low_mask(31) : addend, word_size, false);
}

void Encoder::encode(const Function& function, Span<const Inst> code, Vec<u8>& bytes,
                     Vec<machine::Fixup>& fixups) const {
  for (const Inst& inst : code) {
    const Operands operands = function.operands(inst);
    if (inst.opcode == INLINEASM) {
      encode_inline_asm(function, inst);
    } else if (inst.opcode == WORD) {
      encode_word(operands, bytes, fixups);
    } else {
      if (const std::optional<u32> symbol = find_symbol(inst.opcode, operands))
        fixups.push_back(
            {bytes.size(), relocation_of(inst.opcode, operands, is_thumb_), operands[*symbol].symbol(), 0});
      const Encoded encoded = encode_inst(inst.opcode, operands, is_thumb_);
      store_instruction(encoded, is_thumb_, bytes.extend(encoded.form->size()));
    }
  }
}

void Encoder::print(const Function& function, const Inst& inst, const machine::SymbolNames& names,
                    std::string& out) const {
  const Operands operands = function.operands(inst);
  if (inst.opcode == INLINEASM) return print_inline_asm(function, inst, names, out);
  if (inst.opcode == WORD) return print_word(operands, is_thumb_, names, out);
  print_instruction(inst.opcode, *encode_inst(inst.opcode, operands, is_thumb_).form, operands, is_thumb_, names, out);
}

u32 Encoder::largest_size(const Function& function, const Inst& inst) const {
  if (inst.opcode == INLINEASM) return estimate_inline_asm_size(function, inst);
  if (inst.opcode == WORD || !is_thumb_) return word_size;
  return encode_inst(inst.opcode, function.operands(inst), is_thumb_).form->size();
}

void Encoder::pad(Span<u8> out) const {
  const Encoded nop = encode_instruction(NOP, {}, is_thumb_);
  for (size_t at = 0; at < out.size(); at += nop.form->size()) store_instruction(nop, is_thumb_, &out[at]);
}

}  // namespace lathe::arm
