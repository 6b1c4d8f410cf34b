// An instruction is its row's word with each operand put in its place. An operand that does not fit is an internal
// error, so that a mistake in selection never becomes a different instruction.

#include "target/ppc64/encoder.h"

#include "emit/data.h"
#include "target/ppc64/encoding.h"
#include "target/ppc64/inline_asm.h"
#include "target/ppc64/modifier.h"
#include "target/ppc64/printer.h"

namespace lathe::ppc64 {
namespace {

using machine::Function;
using machine::Inst;
using machine::Opcode;
using machine::Operand;
using machine::OperandKind;

constexpr u32 word_size = 4;

[[noreturn]] void fail_on_operand(Opcode opcode, Field field) {
  internal_error("operand ", field.index, " of ", instruction_table[opcode].name, " has no encoding");
}

const Encoding& encoding_of(Opcode opcode) {
  if (encodings[opcode].word == 0) internal_error(instruction_table[opcode].name, " was not expanded");
  return encodings[opcode];
}

bool fits(const Place& place, i64 value) {
  switch (place.kind) {
    case Place::signed_bits: return fits_signed(value, place.width);
    case Place::high_half: return fits_signed(value, place.width) || fits_unsigned(value, place.width);
    case Place::scaled: return fits_signed(value, place.width) && (value & low_mask(place.extra)) == 0;
    default: return fits_unsigned(value, place.width);
  }
}

u32 placed(const Place& place, i64 value) {
  if (place.kind == Place::split) return (value & 31) << place.shift | value >> 5 << place.extra;
  return (value & low_mask(place.width)) << place.shift;
}

// Of an instruction whose symbols are taken as zero.
u32 word_of(Opcode opcode, const Operand* operands) {
  const Encoding& encoding = encoding_of(opcode);
  u32 word = encoding.word;
  for (const Place& place : encoding.places()) {
    const Operand& operand = operands[place.field.index];
    if (operand.is_symbol()) continue;
    const i64 value = field_value(opcode, place.field, operand);
    if (!fits(place, value)) fail_on_operand(opcode, place.field);
    word |= placed(place, value);
  }
  return word;
}

bool is_conditional(const Inst& branch) { return branch.opcode != B; }

// The conditional branch that skips the `b` after it in just the cases that `branch` is not taken.
struct Skip {
  Skip(const Function& function, const Inst& branch) {
    const bool tests_bit = branch.opcode == BT || branch.opcode == BF;
    opcode = branch.opcode == BT ? BF_BY : branch.opcode == BF ? BT_BY : branch.opcode == BDZ ? BDNZ_BY : BDZ_BY;
    operands[0] = function.operands(branch)[0];
    operands[tests_bit] = Operand::immediate(2 * word_size);
  }

  Opcode opcode;
  Operand operands[2];
};

}  // namespace

i64 field_value(Opcode opcode, Field field, const Operand& operand) {
  if (operand.kind == OperandKind::immediate && field.type >= OperandType::imm) return operand.number();
  if (operand.kind == OperandKind::none && field.type == OperandType::base) return 0;
  const machine::RegSet allowed =
      field.type == OperandType::base ? general_registers
      : field.type == OperandType::vs ? float_registers | vector_registers
      : field.type >= OperandType::imm
          ? machine::RegSet()
          : register_info.classes[instruction_table[opcode].operands[field.index].detail].regs;
  if (!operand.is_register() || operand.reg == machine::no_reg || !allowed.has(operand.reg))
    fail_on_operand(opcode, field);
  return field.type == OperandType::vs ? vsx_number(operand.reg) : hardware_number(operand.reg);
}

void encode_instruction(Opcode opcode, const Operand* operands, bool is_big_endian, Vec<u8>& bytes,
                        Vec<machine::Fixup>& fixups) {
  const Encoding& encoding = encodings[opcode];
  for (const Place& place : encoding.places()) {
    const Operand& operand = operands[place.field.index];
    if (!operand.is_symbol()) continue;
    const ModifierInfo& modifier = modifiers[operand.detail];
    const u32 relocation = place.kind == Place::scaled ? modifier.ds_relocation : modifier.relocation;
    const bool is_halfword = place.width == 16;
    if (relocation == 0 || is_halfword != is_for_halfword(operand.detail)) fail_on_operand(opcode, place.field);
    fixups.push_back({bytes.size() + (is_halfword && is_big_endian ? 2 : 0), relocation, operand.symbol(), 0});
  }
  emit::store_integer(bytes.extend(word_size), word_of(opcode, operands), word_size, is_big_endian);
  if (encoding.second_word)
    emit::store_integer(bytes.extend(word_size), encoding.second_word, word_size, is_big_endian);
}

void Encoder::encode(const Function& function, Span<const Inst> code, Vec<u8>& bytes,
                     Vec<machine::Fixup>& fixups) const {
  for (const Inst& inst : code) {
    if (inst.opcode == INLINEASM)
      encode_inline_asm(function, inst);
    else
      encode_instruction(inst.opcode, function.operands(inst).data(), is_big_endian_, bytes, fixups);
  }
}

void Encoder::print(const Function& function, const Inst& inst, const machine::SymbolNames& names,
                    std::string& out) const {
  if (inst.opcode == INLINEASM) return print_inline_asm(function, inst, names, out);
  encoding_of(inst.opcode);
  print_instruction(inst.opcode, function.operands(inst).data(), names, out);
}

u32 Encoder::branch_size(const Function&, const Inst& branch, i64 distance) const {
  // In text, the entry code and inline assembly may shift the padding before a loop from where it was reckoned.
  constexpr i64 reach = 0x8000 - 64;
  return is_conditional(branch) && (distance <= -reach || distance >= reach) ? 2 * word_size : word_size;
}

void Encoder::encode_branch(const Function& function, const Inst& branch, i64 distance, Span<u8> out) const {
  const bool is_long = out.size() > word_size;
  if (!fits_signed(distance - word_size, 26) || !fits_signed(distance, 26))
    unsupported("a branch over more than 32 MB");
  u32 word = word_of(branch.opcode, function.operands(branch).data());
  if (is_long) {
    const Skip skip(function, branch);
    emit::store_integer(out.data(), word_of(skip.opcode, skip.operands), word_size, is_big_endian_);
    word = encodings[B].word;
    distance -= word_size;
  }
  word |= distance & low_mask(is_conditional(branch) && !is_long ? 16 : 26);
  emit::store_integer(out.data() + out.size() - word_size, word, word_size, is_big_endian_);
}

void Encoder::pad(Span<u8> out) const {
  for (size_t at = 0; at + word_size <= out.size(); at += word_size)
    emit::store_integer(&out[at], encodings[NOP].word, word_size, is_big_endian_);
}

u32 Encoder::largest_size(const Function& function, const Inst& inst) const {
  if (inst.opcode == INLINEASM) return estimate_inline_asm_size(function, inst);
  return encodings[inst.opcode].second_word ? 2 * word_size : word_size;
}

void Encoder::print_branch(const Function& function, const Inst& branch, u32 size, const machine::SymbolNames& names,
                           std::string& out) const {
  if (size == word_size) return print(function, branch, names, out);
  const Skip skip(function, branch);
  print_instruction(skip.opcode, skip.operands, names, out);
  print_instruction(B, &function.operands(branch).back(), names, out);
}

}  // namespace lathe::ppc64
