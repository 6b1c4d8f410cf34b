// An instruction is its row's word with each operand spread over its field. An operand that does not fit, or a row that
// the processor lacks, is an internal error, so that a mistake before this never becomes wrong code.

#include "target/hexagon/encoder.h"

#include <utility>

#include "emit/data.h"
#include "target/hexagon/frame.h"
#include "target/hexagon/inline_asm.h"

namespace lathe::hexagon {
namespace {

using machine::Opcode;
using machine::Operand;
using machine::OperandKind;

// Bits 15 and 14 of each word.
constexpr u32 goes_on = 1 << 14;
constexpr u32 goes_on_and_ends_loop = 2 << 14;
constexpr u32 ends_packet = 3 << 14;

constexpr u32 hint_bit = 1 << 12;
constexpr u32 extender_field = 0x0fff'3fff;
constexpr u32 bits_left_by_extender = 6;

// Puts the lowest bits of a number, in order, where the mask has ones.
u32 spread(u32 number, u32 mask) {
  u32 word = 0;
  for (; mask != 0 && number != 0; mask &= mask - 1, number >>= 1) word |= mask & -mask & -(number & 1);
  return word;
}

class PacketEncoder {
 public:
  PacketEncoder(const Packet& packet, Span<const u32> block_offsets, u32 start, Vec<machine::Fixup>& fixups)
      : packet_(packet), block_offsets_(block_offsets), start_(start), fixups_(fixups) {
    for (u32 index = 0; index < packet.count; ++index) encode(index);
  }

  void write(Vec<u8>& bytes) const {
    for (u32 i = 0; i < count_; ++i) {
      const u32 mark = i + 1 == count_ ? ends_packet : i == 0 && packet_.ends_loop ? goes_on_and_ends_loop : goes_on;
      emit::store_integer(bytes.extend(word_size), words_[i] | mark, word_size, false);
    }
  }

 private:
  void add_word(u32 word) {
    if (count_ == slot_count) internal_error("a packet has too many words");
    words_[count_++] = word;
  }

  // For the word that comes next.
  void add_fixup(u32 type, const Relocations& types, const Operand& symbol, i32 addend) {
    const u32 offset = count_ * word_size;
    fixups_.push_back({start_ + offset, type, symbol.symbol(), i64{addend} + (types.is_relative ? offset : 0)});
  }

  // A new value is named by how many instructions back its producer is.
  u32 distance_to_producer(u32 index, machine::Reg reg) const {
    for (u32 back = 1; back <= index; ++back) {
      const auto& [opcode, operands] = packet_.list[index - back];
      const Span<const Operand> row = instruction_table[opcode].operands;
      if (!row.empty() && row[0].is_def() && operands[0].reg == reg) return back << 1;
    }
    internal_error("a new value has no producer in its packet");
  }

  // Also adds any extender.
  u32 number_field(Opcode opcode, const Place& place, const Operand* operand) {
    const Encoding& encoding = encodings[opcode];
    const Relocations& types = encoding.relocation_types;
    const bool is_addend = place.field.type == OperandType::addend;
    const Operand& symbol = operand[is_addend ? -1 : 0];
    const bool extends = is_extended(encoding, place, *operand);
    if (symbol.is_symbol() && symbol.kind != OperandKind::block) {
      const i32 addend = is_addend ? operand->number() : 0;
      if (extends) add_fixup(types.extender, types, symbol, addend), add_word(0);
      add_fixup(extends ? types.extended : types.plain, types, symbol, addend);
      return 0;
    }
    const u32 number = operand->kind == OperandKind::block ? block_offsets_[operand->value] - start_ : operand->value;
    if (extends) {
      add_word(spread(number >> bits_left_by_extender, extender_field));
      return number & low_mask(bits_left_by_extender);
    }
    if (!fits(encoding, place, static_cast<i32>(number)))
      internal_error("operand ", place.field.index, " of ", instruction_table[opcode].name, " has no encoding");
    return number >> scale_of(encoding, place);
  }

  void encode(u32 index) {
    const auto [opcode, operands] = packet_.list[index];
    const Encoding& encoding = encodings[opcode];
    u32 word = encoding.word;
    for (const Place& place : encoding.places()) {
      const Operand& operand = operands[place.field.index];
      switch (place.field.type) {
        case OperandType::gpr:
        case OperandType::pair: word |= spread(operand.reg, place.mask); break;
        case OperandType::pred:
        case OperandType::guard: word |= spread(operand.reg - p0, place.mask); break;
        case OperandType::fresh: word |= spread(distance_to_producer(index, operand.reg), place.mask); break;
        case OperandType::flags:
        case OperandType::return_flags:
          word |= (operand.value & negated ? place.mask : 0) | (operand.value & is_new ? place.capital : 0);
          if (encoding.has_hint && operand.value & likely) word |= hint_bit;
          break;
        default: word |= spread(number_field(opcode, place, &operand), place.mask);
      }
    }
    add_word(word);
  }

  const Packet& packet_;
  const Span<const u32> block_offsets_;
  const u32 start_;
  Vec<machine::Fixup>& fixups_;
  u32 words_[slot_count] = {};
  u32 count_ = 0;
};

bool has_extender(const Packet::Entry& entry, Field field) {
  const Encoding& encoding = encodings[entry.opcode];
  for (const Place& place : encoding.places())
    if (place.field.index == field.index) return is_extended(encoding, place, entry.operands[field.index]);
  return false;
}

void print_field(const Packet::Entry& entry, Field field, const machine::SymbolNames& names, std::string& out) {
  const Operand* operand = &entry.operands[field.index];
  const u32 reg = operand->reg;
  const i32 number = operand->number();
  switch (field.type) {
    case OperandType::gpr:
    case OperandType::pred: return append(out, register_info.names[reg]);
    case OperandType::pair: return append(out, 'r', reg + 1, ':', reg);
    case OperandType::fresh: return append(out, 'r', reg, ".new");
    case OperandType::guard:
      return append(out, operand[1].value & negated ? "!" : "", register_info.names[reg],
                    operand[1].value & is_new ? ".new" : "");
    case OperandType::flags: return append(out, number & likely ? ":t" : ":nt");
    case OperandType::return_flags: return append(out, number & is_new ? ":t" : "");
    case OperandType::negation: return append(out, number ? "!" : "");
    case OperandType::hint: return append(out, number ? ":t" : ":nt");
    case OperandType::target:
    case OperandType::symbol:
      if (field.type == OperandType::symbol || has_extender(entry, field)) out += "##";
      return operand->is_symbol() ? names.append_name(out, operand->symbol()) : void();
    case OperandType::addend:
      if (!operand[-1].is_symbol()) return append(out, operand->value);
      return number ? append(out, number > 0 ? "+" : "", number) : void();
    default: return append(out, has_extender(entry, field) ? "##" : "#", number);
  }
}

void print_instruction(const Packet::Entry& entry, const machine::SymbolNames& names, std::string& out) {
  std::string_view text = syntaxes[entry.opcode].text;
  for (const Field field : syntaxes[entry.opcode].fields) {
    const size_t hole = text.find('$');
    if (hole == text.npos) break;
    out += text.substr(0, hole);
    print_field(entry, field, names, out);
    text.remove_prefix(hole + 1);
    text.remove_prefix(text.starts_with('_'));
  }
  out += text;
}

bool is_last_member(const machine::Function& function, const machine::Inst& inst) {
  return inst.operand_count > function.info(inst).operands.size();
}

}  // namespace

Packet::Packet(Span<const Entry> members, Features features) : ends_loop(members.back().opcode == ENDLOOP) {
  count = members.size() - ends_loop;
  Opcode opcodes[slot_count];
  for (u32 i = 0; i < count; ++i) opcodes[i] = members[i].opcode;
  const auto order = count > 1 ? in_slot_order({opcodes, count}, features) : std::array<u8, slot_count>();
  for (u32 i = 0; i < count; ++i) list[i] = members[order[i]];
}

void encode_packet(const Packet& packet, Span<const u32> block_offsets, Vec<u8>& bytes, Vec<machine::Fixup>& fixups) {
  PacketEncoder(packet, block_offsets, bytes.size(), fixups).write(bytes);
}

void print_packet(const Packet& packet, const machine::SymbolNames& names, std::string& out) {
  std::string_view before = "\t{ ";
  for (const Packet::Entry& entry : packet.entries()) {
    out += std::exchange(before, "\n\t  ");
    print_instruction(entry, names, out);
  }
  out += packet.ends_loop ? " }:endloop0\n" : " }\n";
}

Packet Encoder::packet_ending_with(const Function& function, const Inst& last) const {
  Packet::Entry members[most_members];
  const u32 count = function.operands(last).back().value;
  for (u32 i = 0; i < count; ++i) {
    const Inst& inst = *(&last - (count - 1 - i));
    if (!features_.has_all(required_features[inst.opcode]))
      internal_error("the processor has no ", function.info(inst).name);
    members[i] = {inst.opcode, function.operands(inst).data()};
  }
  return {{members, count}, features_};
}

void Encoder::encode(const Function& function, Span<const Inst> code, Vec<u8>& bytes,
                     Vec<machine::Fixup>& fixups) const {
  for (const Inst& inst : code) {
    if (inst.opcode == INLINEASM) {
      encode_inline_asm(function, inst);
    } else if (is_last_member(function, inst)) {
      encode_packet(packet_ending_with(function, inst), data_of(function).block_offsets, bytes, fixups);
    }
  }
}

void Encoder::print(const Function& function, const Inst& inst, const machine::SymbolNames& names,
                    std::string& out) const {
  if (inst.opcode == INLINEASM) return print_inline_asm(function, inst, names, out);
  if (is_last_member(function, inst)) print_packet(packet_ending_with(function, inst), names, out);
}

// Branches are sized with their packets, and no block is aligned.
u32 Encoder::branch_size(const Function&, const Inst&, i64) const { internal_error("a branch is in no packet"); }
void Encoder::encode_branch(const Function&, const Inst&, i64, Span<u8>) const {
  internal_error("a branch is in no packet");
}
void Encoder::pad(Span<u8>) const { internal_error("padding would move the packets"); }

}  // namespace lathe::hexagon
