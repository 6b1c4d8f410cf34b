// Which numbers an instruction's fields can hold. An extender is a word before the instruction that gives one of them
// 26 more bits, and then the field holds the lowest six, unscaled.

#include "target/hexagon/encoding.h"

namespace lathe::hexagon {
namespace {

using enum OperandType;

bool is_number(OperandType type) { return type >= imm && type <= step; }
bool is_signed(OperandType type) {
  return type == imm || type == wide || type == offset || type == step || type == target;
}
bool is_extendable(OperandType type) { return type >= wide && type <= uoffset; }

}  // namespace

u32 scale_of(const Encoding& encoding, const Place& place) {
  if (place.field.type == target) return 2;
  return place.field.type >= offset && place.field.type <= step ? encoding.size_log2 : 0;
}

bool fits(const Encoding& encoding, const Place& place, i32 number) {
  const u32 scale = scale_of(encoding, place);
  if (number & low_mask(scale)) return false;
  return is_signed(place.field.type) ? fits_signed(number >> scale, place.width)
                                     : fits_unsigned(static_cast<u32>(number) >> scale, place.width);
}

bool is_extended(const Encoding& encoding, const Place& place, const machine::Operand& operand) {
  if (place.field.type == target) return operand.detail & is_far;
  return place.field.type == addend || (is_extendable(place.field.type) && !fits(encoding, place, operand.number()));
}

u32 word_count(machine::Opcode opcode, const machine::Operand* operands) {
  const Encoding& encoding = encodings[opcode];
  u32 words = opcode != ENDLOOP;
  for (const Place& place : encoding.places()) {
    const OperandType type = place.field.type;
    if (type < imm) continue;
    const machine::Operand& operand = operands[place.field.index];
    if (is_number(type) && !is_extendable(type) && !fits(encoding, place, operand.number())) return 0;
    words += is_extended(encoding, place, operand);
  }
  return words;
}

}  // namespace lathe::hexagon
