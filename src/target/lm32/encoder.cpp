// An instruction is its row's word with each operand put in its place. An operand that does not fit, or a row that the
// processor lacks, is an internal error, so that a mistake in selection never becomes wrong code.
//
// A conditional branch reaches 128 KiB. Beyond that it is reversed, to skip a `bi`.

#include "target/lm32/encoder.h"

#include <array>

#include "emit/data.h"
#include "machine/asm_statement.h"
#include "target/lm32/inline_asm.h"

namespace lathe::lm32 {
namespace {

using machine::Opcode;
using machine::Operand;

constexpr i32 branch_reach = 1 << 17;

// Symbols count as zero.
void store_instruction(u8* out, Opcode opcode, const Operand* operands) {
  u32 word = encodings[opcode].word;
  for (const Place& place : encodings[opcode].places()) {
    const Operand& operand = operands[place.field.index];
    if (operand.is_symbol()) continue;
    const i64 value = operand.is_register()                     ? operand.reg
                      : place.field.type == OperandType::target ? operand.number() / word_size
                                                                : operand.number();
    if (place.is_signed ? !fits_signed(value, place.width) : !fits_unsigned(value, place.width))
      internal_error("operand ", place.field.index, " of ", instruction_table[opcode].name, " has no encoding");
    word |= (value & low_mask(place.width)) << place.shift;
  }
  emit::store_integer(out, word, word_size, true);
}

void print_field(Field field, const Operand* operand, const machine::SymbolNames& names, std::string& out) {
  if (operand->is_register()) return append(out, register_info.names[operand->reg]);
  if (!operand->is_symbol()) return append(out, field.type == OperandType::target ? ".+" : "", operand->number());
  names.append_name(out, operand->symbol());
  if (const i32 offset = field.type == OperandType::symbol ? operand[1].number() : 0)
    append(out, offset > 0 ? "+" : "", offset);
}

void print_instruction(Opcode opcode, const Operand* operands, const machine::SymbolNames& names, std::string& out) {
  out += '\t';
  std::string_view text = syntaxes[opcode].text;
  for (const Field field : syntaxes[opcode].fields) {
    const size_t hole = text.find('$');
    if (hole == text.npos) break;
    out += text.substr(0, hole);
    print_field(field, &operands[field.index], names, out);
    text.remove_prefix(hole + 1);
  }
  append(out, text, '\n');
}

// The branch that skips the next instruction, in just the cases that `branch` is not taken.
machine::Branch::Condition skip_unless(const machine::Function& function, const machine::Inst& branch) {
  const machine::Function::Operands operands = function.operands(branch);
  return function.target.branches.reverse(
      {branch.opcode, {operands[0], operands[1], Operand::immediate(2 * word_size)}});
}

}  // namespace

void Encoder::check_features(Opcode opcode) const {
  if (!features_.has_all(required_features[opcode]))
    internal_error("the processor has no ", instruction_table[opcode].name);
}

void Encoder::encode(const Function& function, Span<const Inst> code, Vec<u8>& bytes,
                     Vec<machine::Fixup>& fixups) const {
  for (const Inst& inst : code) {
    if (inst.opcode == INLINEASM) {
      encode_inline_asm(function, inst);
      continue;
    }
    check_features(inst.opcode);
    const Operand* operands = function.operands(inst).data();
    for (const Place& place : encodings[inst.opcode].places()) {
      const Operand* operand = &operands[place.field.index];
      if (!operand->is_symbol()) continue;
      const i32 offset = place.field.type == OperandType::symbol ? operand[1].number() : 0;
      fixups.push_back({bytes.size(), place.relocation, operand->symbol(), offset});
    }
    store_instruction(bytes.extend(word_size), inst.opcode, operands);
  }
}

void Encoder::print(const Function& function, const Inst& inst, const Names& names, std::string& out) const {
  if (inst.opcode == INLINEASM) return print_inline_asm(function, inst, names, out);
  check_features(inst.opcode);
  print_instruction(inst.opcode, function.operands(inst).data(), names, out);
}

u32 Encoder::branch_size(const Function&, const Inst& branch, i64 distance) const {
  return branch.opcode == BI || (distance >= -branch_reach && distance < branch_reach) ? word_size : 2 * word_size;
}

void Encoder::encode_branch(const Function& function, const Inst& branch, i64 distance, Span<u8> out) const {
  if (!fits_signed(distance - word_size, 28) || !fits_signed(distance, 28)) unsupported("a branch over 128 MiB");
  std::array<Operand, 3> operands;
  const Function::Operands given = function.operands(branch);
  std::copy(given.begin(), given.end(), operands.begin());
  operands[given.size() - 1] = Operand::immediate(static_cast<i32>(distance));
  if (out.size() == word_size) return store_instruction(out.data(), branch.opcode, operands.data());

  const machine::Branch::Condition skip = skip_unless(function, branch);
  const Operand rest = Operand::immediate(static_cast<i32>(distance - word_size));
  store_instruction(out.data(), skip.opcode, skip.operands);
  store_instruction(&out[word_size], BI, &rest);
}

void Encoder::print_branch(const Function& function, const Inst& branch, u32 size, const Names& names,
                           std::string& out) const {
  if (size == word_size) return print(function, branch, names, out);
  const machine::Branch::Condition skip = skip_unless(function, branch);
  print_instruction(skip.opcode, skip.operands, names, out);
  print_instruction(BI, &function.operands(branch).back(), names, out);
}

u32 Encoder::largest_size(const Function& function, const Inst& inst) const {
  return inst.opcode == INLINEASM ? machine::estimate_asm_size(function, inst, branch_reach) : word_size;
}

void Encoder::pad(Span<u8> out) const {
  for (size_t at = 0; at < out.size(); at += word_size)
    emit::store_integer(&out[at], encodings[NOP].word, word_size, true);
}

}  // namespace lathe::lm32
