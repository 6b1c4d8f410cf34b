// Turns a form's bits into operands: the inverse of encoding.cpp, codec by codec.

#include "target/arm/decoder.h"
#include "target/arm/system_registers.h"

namespace lathe::arm {
namespace {

using machine::Operand;
using Value = std::optional<u32>;  // None if the bits are not an operand of this form.

u32 gather(u32 word, u32 mask) {
  u32 value = 0;
  for (u32 filled = 0; mask;) {
    const u32 low = std::countr_zero(mask);
    const u32 width = std::countr_one(mask >> low);
    value |= (word >> low & low_mask(width)) << filled;
    filled += width;
    mask &= ~(low_mask(width) << low);
  }
  return value;
}

Value unpack_register(const Place& place, u32 main, u32 apart) {
  if (place.codec == Place::twice) return main % 16;
  const u32 number = place.apart ? apart << std::popcount(place.mask) | main : main;
  if (place.field.type == OperandType::gpr) return number;
  if (width_of(place.field) == single_width) return single_register(main * 2 + apart);
  if (width_of(place.field) == quad_width && number % 2) return std::nullopt;
  const RegisterList list = register_list(place.field.type);
  if (list.count > 1 && number + (list.count - 1) * list.stride > double_number(d31)) return std::nullopt;
  return double_register(number);
}

u32 unpack_modified(u32 bits, bool is_thumb) {
  constexpr u32 repeats[] = {1, 0x00010001, 0x01000100, 0x01010101};
  if (!is_thumb) return std::rotr(bits & 0xff, 2 * (bits >> 8));
  return bits < 0x400 ? (bits & 0xff) * repeats[bits >> 8] : std::rotr(0x80 | (bits & 0x7f), bits >> 7);
}

u32 unpack_displacement(const Place& place, u32 bits) {
  const u32 width = std::popcount(place.mask);
  if (place.codec != Place::displacement) {
    const u32 sign = bits >> (width - 1);
    const u32 moved = bits >> 11 & 3;
    const u32 top = place.codec == Place::near ? moved >> 1 | (moved & 1) << 1 : moved ^ (sign ? 0 : 3);
    bits = (sign << 2 | top) << (width - 3) | (bits & low_mask(width - 1)) >> 13 << 11 | (bits & 0x7ff);
  }
  return sign_extend(bits, width) * place.scale + place.argument;
}

u32 unpack_shift(u32 amount, Shift kind) {
  if (amount == 0 && kind == Shift::ror) return rrx.value;
  return shifted(kind, amount == 0 && kind != Shift::lsl ? 32 : amount).value;
}

Value if_true(bool holds, u32 value) { return holds ? Value(value) : std::nullopt; }

// The list starts at the operand before.
Value unpack_count(const Place& place, u32 count, const u32* operands) {
  const u32 width = width_of((&place)[-1].field);
  const u32 end = operands[place.field.index - 1] + count * width;
  return if_true(count > 0 && (width == single_width ? end <= d16 : count <= 16 && end <= d31 + double_width), count);
}

Value unpack_linear(const Place& place, u32 main, u32 apart, const u32* operands) {
  switch (place.field.type) {
    case OperandType::rotation: return main * 8;
    case OperandType::shift: return unpack_shift(main, static_cast<Shift>(apart));
    case OperandType::condition: return if_true(main < static_cast<u8>(Condition::always), main);
    case OperandType::count: return unpack_count(place, main, operands);
    case OperandType::fields: return if_true(main & 15, main);
    case OperandType::banked: return if_true(!banked_register_name(main).empty(), main);
    case OperandType::special: return if_true(!special_register_name(main).empty(), main);
    default: return (place.apart && !apart ? -main : main) * place.scale + place.argument;
  }
}

Value unpack(const Place& place, u32 word, const u32* operands, bool is_thumb) {
  const u32 main = gather(word, place.mask);
  const u32 apart = gather(word, place.apart);
  if (place.mask && is_register(place.field)) return unpack_register(place, main, apart);
  switch (place.codec) {
    case Place::displacement:
    case Place::near:
    case Place::far: return unpack_displacement(place, main);
    case Place::modified: return unpack_modified(main, is_thumb);
    case Place::halfword: return (main & 0x7800) << 1 | (main >> 4 & 0x800) | (main & 0x7ff);
    case Place::positive: return if_true(main != 0, main);
    case Place::up_to_32: return main ? main : 32;
    case Place::top_bit:
      return if_true(main >= operands[place.field.index - 1], main + 1 - operands[place.field.index - 1]);
    case Place::single: return 1 << main;
    case Place::with_register: return main | apart << place.argument;
    case Place::over_zeros: return main << place.argument;
    case Place::over_ones: return main << place.argument | low_mask(place.argument);
    case Place::is: return place.argument;
    case Place::same: return operands[place.argument];
    case Place::pair:
      return if_true(operands[place.argument] != pc && operands[place.argument] != s31, operands[place.argument] + 1);
    default: return unpack_linear(place, main, apart, operands);
  }
}

// Only one of a tied pair has bits.
void complete_ties(Span<const Operand> roles, u32 placed, u32* operands) {
  u32 use = 0;
  for (u32 def = 0; def < roles.size() && roles[def].is_def(); ++def) {
    if (!roles[def].has(Operand::tied)) continue;
    while (roles[use].is_def() || !roles[use].has(Operand::tied)) ++use;
    placed >> def & 1 ? operands[use] = operands[def] : operands[def] = operands[use];
    ++use;
  }
}

}  // namespace

Decoded decode_as(machine::Opcode opcode, const Form& form, u32 word, bool is_thumb) {
  Decoded inst{.form = &form, .opcode = opcode};
  assert(inst.info().operands.size() <= Decoded::most_operands);
  u32 placed = 0;
  for (const Place& place : form.places()) {
    const Value value = unpack(place, word, inst.operands, is_thumb);
    if (!value || (place.allowed && (*value > 7 || !(place.allowed >> *value & 1)))) return {};
    inst.operands[place.field.index] = *value;
    placed |= 1 << place.field.index;
  }
  complete_ties(inst.info().operands, placed, inst.operands);
  inst.status = Decoded::valid;
  return inst;
}

}  // namespace lathe::arm
