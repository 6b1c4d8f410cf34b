// An instruction is a form's pattern with each operand turned into a number and spread over its letters.

#include "target/arm/encoding.h"

namespace lathe::arm {
namespace {

using machine::Operand;
using machine::OperandKind;
using Operands = Span<const Operand>;

struct Packed {
  u32 main = 0;   // For a pattern's small letters.
  u32 apart = 0;  // For its capitals.
};

constexpr Packed no_fit{~0U, ~0U};

// Spreads a value over the bits of a mask, and returns whether they were enough.
bool deposit(u32& word, u32 mask, u32 value) {
  u64 rest = value;
  while (mask && rest) {
    const u32 low = std::countr_zero(mask);
    const u32 width = std::countr_one(mask >> low);
    word |= (rest & low_mask(width)) << low;
    rest >>= width;
    mask &= ~(low_mask(width) << low);
  }
  return rest == 0;
}

u32 number_of(const Operand& operand) { return operand.is_register() ? operand.reg : operand.value; }

// A field with no capital names only the registers that fit in it.
Packed pack_register(const Place& place, u32 reg) {
  u32 number = reg;
  if (place.field.type != OperandType::gpr) {
    const u32 width = width_of(place.field);
    if (reg < s0 || reg % std::min(width, quad_width)) return no_fit;
    if (width == single_width) return {single_number(reg) / 2, single_number(reg) % 2};
    number = double_number(reg);
    const RegisterList list = register_list(place.field.type);
    if (list.count > 1 && number + (list.count - 1) * list.stride > double_number(d31)) return no_fit;
  } else if (reg > pc) {
    return no_fit;
  }
  if (place.codec == Place::twice) return {number * 0x11};
  const u32 width = std::popcount(place.mask);
  return {number & ((1 << width) - 1), number >> width};
}

Packed pack_shift(const Place& place, u32 shift) {
  const u32 amount = shift_amount(shift);
  const bool may_be_32 = shift_kind(shift) == Shift::lsr || shift_kind(shift) == Shift::asr;
  return {may_be_32 && place.apart && amount == 32 ? 0 : amount, static_cast<u32>(shift_kind(shift))};
}

Packed pack_linear(const Place& place, i32 value) {
  if (place.field.type == OperandType::shift) return pack_shift(place, value);
  const i64 scale = place.field.type == OperandType::rotation ? 8 : place.scale;
  i64 units = i64{value} - place.argument;
  if (scale != 1) {
    if (units % scale) return no_fit;
    units /= scale;
  }
  if (place.apart) return {static_cast<u32>(units < 0 ? -units : units), units >= 0};
  return units < 0 ? no_fit : Packed{static_cast<u32>(units)};
}

Packed pack_displacement(const Place& place, i32 value) {
  const u32 width = std::popcount(place.mask);
  if (value % place.scale || !fits_signed(value / place.scale, width)) return no_fit;
  const u32 bits = value / place.scale & low_mask(width);
  if (place.codec == Place::displacement) return {bits};
  // The two bits after the sign stand just before the lowest eleven. See "B" in the manual.
  const u32 sign = bits >> (width - 1);
  const u32 first = bits >> (width - 2) & 1;
  const u32 second = bits >> (width - 3) & 1;
  const u32 moved = place.codec == Place::near ? second << 1 | first : (first << 1 | second) ^ (sign ? 0 : 3);
  return {
      static_cast<u32>(sign << (width - 1) | (bits & low_mask(width - 3)) >> 11 << 13 | moved << 11 | (bits & 0x7ff))};
}

Packed pack_number(const Place& place, const Operand* operand, bool is_thumb) {
  const u32 value = operand->value;
  switch (place.codec) {
    case Place::displacement:
    case Place::near:
    case Place::far: return pack_displacement(place, operand->value - place.argument);
    case Place::modified: return {modified_immediate(value, is_thumb).value_or(no_fit.main)};
    case Place::halfword: return {(value & ~0xffffU) | (value & 0x800) << 4 | (value >> 1 & 0x7800) | (value & 0x7ff)};
    case Place::positive: return value == 0 ? no_fit : Packed{value};
    case Place::up_to_32: return value - 1 < 32 ? Packed{value % 32} : no_fit;
    case Place::top_bit: return value == 0 ? no_fit : Packed{operand[-1].value + value - 1};
    case Place::single: return std::has_single_bit(value) ? Packed{floor_log2(value)} : no_fit;
    case Place::with_register: return {value & ~(1U << place.argument), value >> place.argument & 1};
    case Place::over_zeros:
    case Place::over_ones: {
      const u32 below = place.codec == Place::over_ones ? low_mask(place.argument) : 0;
      return (value & low_mask(place.argument)) == below ? Packed{value >> place.argument} : no_fit;
    }
    default: return pack_linear(place, operand->number());
  }
}

bool put(u32& word, const Place& place, Operands operands, bool is_thumb) {
  const Operand& operand = operands[place.field.index];
  if (is_register(place.field) ? !operand.is_register() : operand.kind != OperandKind::immediate) return false;
  if (place.allowed && (operand.value > 7 || !(place.allowed >> operand.value & 1))) return false;
  switch (place.codec) {
    case Place::is: return number_of(operand) == static_cast<u32>(place.argument);
    case Place::same: return operand.reg == operands[place.argument].reg;
    case Place::pair:
      return operand.reg == operands[place.argument].reg + 1 &&
             (operand.reg > s0 ? operand.reg <= s31 : operand.reg % 2 && operand.reg != pc);
    default: break;
  }
  const Packed packed =
      is_register(place.field) ? pack_register(place, operand.reg) : pack_number(place, &operand, is_thumb);
  return deposit(word, place.mask, packed.main) && deposit(word, place.apart, packed.apart);
}

// Of a form for both instruction sets.
u32 in_thumb(const Form& form, u32 word) {
  if (form.is_conditional()) return word | 0xe0000000;
  if (word >> 24 >= 0xfc) return word;
  const bool is_transfer = word >> 24 == 0xf4;
  return (word & 0x00ffffff) | (is_transfer ? 0xf9000000 : 0xef000000 | (word & 0x01000000) << 4);
}

}  // namespace

Encoded encode_as(const Form& form, Operands operands, bool is_thumb) {
  u32 word = form.bits;
  for (const Place& place : form.places())
    if (!put(word, place, operands, is_thumb)) return {};
  if (is_thumb) return {&form, form.sets & Form::in_a32 ? in_thumb(form, word) : word};
  const Condition condition = condition_of(operands);
  if (form.is_conditional()) return {&form, word | static_cast<u32>(condition) << 28};
  return condition == Condition::always ? Encoded{&form, word} : Encoded();
}

Encoded try_to_encode(machine::Opcode opcode, Operands operands, bool is_thumb, u32 least_size) {
  const u8 sets = !is_thumb ? Form::in_a32 : least_size > 2 ? Form::in_t32 : Form::in_t32 | Form::in_t16;
  const Form::Context excluded =
      condition_of(operands) == Condition::always ? Form::only_inside_it : Form::only_outside_it;
  for (const Form& form : encodings[original_of(opcode)].forms) {
    if (!(form.sets & sets) || form.context == excluded || form.is_only_decoded) continue;
    if (const Encoded encoded = encode_as(form, operands, is_thumb)) return encoded;
  }
  return {};
}

}  // namespace lathe::arm
