// An instruction is its row's word with each operand put in its place. An operand that does not fit is an internal
// error, so that a mistake in selection never becomes a different instruction.
//
// A conditional branch that cannot reach becomes its opposite, which skips a plain branch.

#include "target/aarch64/encoder.h"

#include <algorithm>

#include "emit/data.h"
#include "support/error.h"
#include "target/aarch64/branches.h"
#include "target/aarch64/encoding.h"
#include "target/aarch64/inline_asm.h"
#include "target/aarch64/printer.h"

namespace lathe::aarch64 {
namespace {

using machine::Function;
using machine::Inst;
using machine::Opcode;
using machine::Operand;
using machine::OperandKind;

constexpr u32 adr_relocation = 274;
constexpr u32 descriptor_call_relocation = 569;
// By Modifier. Zero where there is none.
constexpr u16 page_relocations[] = {275, 0, 311, 0, 541, 0, 562, 0, 0, 0};
constexpr u16 add_relocations[] = {0, 277, 0, 0, 0, 0, 0, 564, 549, 551};
constexpr u16 cell_relocations[] = {0, 286, 0, 312, 0, 542, 0, 563, 0, 0};
// Of `lo12`, by the logarithm of the access's size.
constexpr u16 access_relocations[] = {278, 284, 285, 286, 299};

class WordBuilder {
 public:
  Encoded build(const Encoding& encoding, const Operand* operands) {
    u32 word = encoding.word;
    for (const Place& place : encoding.places()) {
      const Operand* operand = operands + place.field.index;
      word |= place.kind == Place::general  ? general(*operand, place.extra) << place.shift
              : place.kind == Place::vector ? vector(*operand) << place.shift
                                            : bits(place, operand);
    }
    result_.word = fits_ ? word : 0;
    return result_;
  }

 private:
  u32 require(bool holds, u32 bits) {
    fits_ &= holds;
    return bits;
  }

  u32 general(const Operand& operand, machine::Reg last) {
    return require(operand.reg < sp || operand.reg == last, hardware_number(operand.reg));
  }
  u32 vector(const Operand& operand) { return require(operand.reg >= v0 && operand.reg <= v31, operand.reg - v0); }

  u32 relocate(const Operand& symbol, u32 relocation, i32 addend = 0) {
    result_ = {0, relocation, symbol.symbol(), addend};
    return require(symbol.is_symbol() && relocation != 0, 0);
  }

  u32 bits(const Place& place, const Operand* operand) {
    switch (place.kind) {
      case Place::address: return address(place.field.size(), {operand[0], operand[1], operand[2]});
      case Place::pair_address: return pair_address(place.field.size(), {operand[0], operand[1], operand[2]});
      case Place::page: return relocate(*operand, page_relocations[operand->detail], operand[1].number());
      case Place::near: return relocate(*operand, operand->detail ? 0 : adr_relocation, operand[1].number());
      case Place::marker: return relocate(*operand, descriptor_call_relocation);
      case Place::low_bits:
        relocate(*operand, add_relocations[operand->detail], operand[1].number());
        return operand->detail == tprel_hi12 ? 1 << 22 : 0;
      case Place::distance:
        if (operand->is_symbol()) return relocate(*operand, operand->detail ? 0 : 256 + place.extra);
        return require(operand->value % instruction_size == 0 && fits_signed(operand->number(), place.width + 2),
                       (operand->value / instruction_size & low_mask(place.width)) << place.shift);
      default: return require(operand->kind == OperandKind::immediate, immediate(place, operand));
    }
  }

  u32 immediate(const Place& place, const Operand* operand) {
    const u32 value = operand->value;
    switch (place.kind) {
      case Place::number: return require(value >> place.width == 0, value << place.shift);
      case Place::inverse: return require(value <= static_cast<u32>(Condition::le), (value ^ 1) << place.shift);
      case Place::addend: return require(is_addend(value), value < 1 << 12 ? value << 10 : 1 << 22 | value >> 2);
      case Place::shift_kind:
        return require(value >> 6 <= place.extra && value % 64 < place.width, value >> 6 << 22 | value % 64 << 10);
      // The rows take a word to extend, so not uxtx or sxtx.
      case Place::extension: return require(value < 64 && value % 8 <= 4 && value / 8 % 4 != 3, value << 10);
      case Place::left_shift: return field(place, value, place.width - value, true);
      case Place::right_shift: return field(place, value, place.width - value, false);
      case Place::extraction: return field(place, value, operand[1].value, false);
      case Place::insertion: return field(place, value, operand[1].value, true);
      case Place::bit_number: return require(value < 64, value >> 5 << 31 | value % 32 << 19);
      default: return vector_immediate(place, operand);
    }
  }

  // The fields immr and imms.
  u32 field(const Place& place, u32 lowest, u32 count, bool inserts) {
    require(lowest < place.width && count - 1 < place.width - lowest, 0);
    return inserts ? (-lowest & (place.width - 1)) << 16 | (count - 1) << 10
                   : lowest << 16 | (lowest + count - 1) << 10;
  }

  u32 vector_immediate(const Place& place, const Operand* operand) {
    const u32 value = operand->value;
    const auto lane_bits = [&] { return 8U << (operand[1].value / 2 % 4); };
    switch (place.kind) {
      case Place::shape:
        return require(value < 8 && (place.extra >> value & 1),
                       value % 2 << 30 | (place.width ? (value / 2 - place.bias) << place.shift : 0));
      case Place::lane: return require(value < 16U >> place.bias, (value * 2 + 1) << place.bias << 16);
      case Place::source_lane: return require(value < 16U >> place.bias, value << place.bias << 11);
      case Place::element:
        return require(value < 16U >> place.bias, place.bias == 3 ? value << 11 : value / 2 << 11 | value % 2 << 21);
      case Place::lanes_left: return require(value < lane_bits(), (lane_bits() + value) << 16);
      case Place::lanes_right: return require(value - 1 < lane_bits(), (2 * lane_bits() - value) << 16);
      case Place::byte_position: return require(value < 8U << operand[1].value % 2, value << 11);
      default: return require(value < 256, value >> 5 << 16 | value % 32 << 5);
    }
  }

  u32 address(u32 size, const Address& address) {
    constexpr u32 scaled_form = 1 << 24;
    constexpr u32 indexed_form = 0x200800;
    const u32 base = general(address.base, sp) << 5;
    const i32 offset = address.displacement.number();
    const u32 log2 = floor_log2(size);
    if (const Operand& symbol = address.index; symbol.is_symbol()) {
      const u32 relocation = symbol.detail == lo12 ? access_relocations[log2]
                             : size == 8           ? cell_relocations[symbol.detail]
                                                   : 0;
      return relocate(symbol, relocation, offset) | base | scaled_form;
    }
    const auto unscaled = [&](u32 form) { return require(fits_signed(offset, 9), (offset & 511) << 12 | form | base); };
    const auto indexed = [&](Extend extend) {
      return require(offset == 0 || static_cast<u32>(offset) == log2, general(address.index, xzr) << 16 |
                                                                          static_cast<u32>(extend) << 13 |
                                                                          (offset != 0) << 12 | indexed_form | base);
    };
    switch (address.mode()) {
      case Address::pre_index: return unscaled(0xc00);
      case Address::post_index: return unscaled(0x400);
      case Address::index_uxtw: return indexed(Extend::uxtw);
      case Address::index_lsl: return indexed(Extend::uxtx);
      case Address::index_sxtw: return indexed(Extend::sxtw);
      default: return is_scaled_offset(offset, size) ? offset >> log2 << 10 | scaled_form | base : unscaled(0);
    }
  }

  u32 pair_address(u32 size, const Address& address) {
    const i32 offset = address.displacement.number();
    const u32 form = address.mode() == Address::post_index ? 1 : address.mode() == Address::pre_index ? 3 : 2;
    return require(address.index.kind == OperandKind::none && is_pair_offset(offset, size),
                   form << 23 | (offset >> floor_log2(size) & 127) << 15 | general(address.base, sp) << 5);
  }

  Encoded result_;
  bool fits_ = true;
};

Encoded encoded(Opcode opcode, const Operand* operands) {
  const Encoded result = WordBuilder().build(encodings[opcode], operands);
  if (!result.word) internal_error("the operands of ", instruction_table[opcode].name, " have no encoding");
  return result;
}

void store_word(u8* out, u32 word) { emit::store_integer(out, word, instruction_size, false); }

// A direct branch, with a distance in place of its block.
struct Relative {
  Relative(const Function& function, const Inst& branch, i64 distance) : opcode(branch.opcode) {
    std::copy_n(function.operands(branch).begin(), branch.operand_count, operands);
    operands[branch.operand_count - 1] = Operand::immediate(static_cast<i32>(distance));
  }

  Opcode opcode;
  Operand operands[3];
};

Relative skip_next(const Function& function, const Inst& branch) {
  Relative skip(function, branch, 2 * instruction_size);
  const machine::Branch::Condition reversed = branch_table.reverse({skip.opcode, {skip.operands[0]}});
  skip.opcode = reversed.opcode;
  skip.operands[0] = reversed.operands[0];
  return skip;
}

}  // namespace

Encoded try_encode(Opcode opcode, const Operand* operands) { return WordBuilder().build(encodings[opcode], operands); }

void append_encoded(const Encoded& encoded, Vec<u8>& bytes, Vec<machine::Fixup>& fixups) {
  if (encoded.relocation) fixups.push_back({bytes.size(), encoded.relocation, encoded.symbol, encoded.addend});
  store_word(bytes.extend(instruction_size), encoded.word);
}

void pad_with_nops(Span<u8> out) {
  const size_t odd = out.size() % instruction_size;
  std::fill_n(out.begin(), odd, 0);
  for (size_t at = odd; at < out.size(); at += instruction_size) store_word(&out[at], encodings[NOP].word);
}

void Encoder::encode(const Function& function, Span<const Inst> code, Vec<u8>& bytes,
                     Vec<machine::Fixup>& fixups) const {
  for (const Inst& inst : code) {
    if (inst.opcode == INLINEASM)
      encode_inline_asm(function, inst, bytes, fixups);
    else
      append_encoded(encoded(inst.opcode, function.operands(inst).data()), bytes, fixups);
  }
}

void Encoder::print(const Function& function, const Inst& inst, const machine::SymbolNames& names,
                    std::string& out) const {
  if (inst.opcode == INLINEASM) return print_inline_asm(function, inst, names, out);
  encoded(inst.opcode, function.operands(inst).data());
  print_instruction(inst.opcode, function.operands(inst).data(), names, out);
}

u32 Encoder::branch_size(const Function&, const Inst& branch, i64 distance) const {
  if (branch.opcode == B) return instruction_size;
  // In text, inline assembly may shift the padding before a loop from where it was reckoned.
  const i64 reach = (branch.opcode == TBZ || branch.opcode == TBNZ ? 1 << 15 : 1 << 20) - 64;
  return distance > -reach && distance < reach ? instruction_size : 2 * instruction_size;
}

void Encoder::encode_branch(const Function& function, const Inst& branch, i64 distance, Span<u8> out) const {
  if (!fits_signed(distance - instruction_size, 28) || !fits_signed(distance, 28))
    unsupported("a branch over more than 128 MB");
  const bool is_long = out.size() > instruction_size;
  const Relative first = is_long ? skip_next(function, branch) : Relative(function, branch, distance);
  store_word(out.data(), encoded(first.opcode, first.operands).word);
  if (!is_long) return;
  const Operand rest = Operand::immediate(static_cast<i32>(distance - instruction_size));
  store_word(&out[instruction_size], encoded(B, &rest).word);
}

u32 Encoder::largest_size(const Function& function, const Inst& inst) const {
  return inst.opcode == INLINEASM ? estimate_inline_asm_size(function, inst) : instruction_size;
}

void Encoder::print_branch(const Function& function, const Inst& branch, u32 size, const machine::SymbolNames& names,
                           std::string& out) const {
  if (size == instruction_size) return print(function, branch, names, out);
  const Relative skip = skip_next(function, branch);
  print_instruction(skip.opcode, skip.operands, names, out);
  print_instruction(B, &function.operands(branch).back(), names, out);
}

}  // namespace lathe::aarch64
