// The operands that are neither registers nor plain numbers, and the numbers that an instruction can hold.
#pragma once

#include <optional>

#include "machine/function.h"

namespace lathe::arm {

enum class Condition : u8 { eq, ne, hs, lo, mi, pl, vs, vc, hi, ls, ge, lt, gt, le, always };

constexpr Condition inverse(Condition condition) { return static_cast<Condition>(static_cast<u8>(condition) ^ 1); }

// An instruction whose last operand is one of these runs only if the condition holds. In Thumb, the IT instructions
// are added at the very end.
inline constexpr u8 predicate_mark = 0xcc;
constexpr machine::Operand predicate(Condition condition) {
  return machine::Operand::immediate(static_cast<u8>(condition), predicate_mark);
}
constexpr Condition condition_of(Span<const machine::Operand> operands) {
  const bool is_predicated = !operands.empty() && operands.back().detail == predicate_mark;
  return is_predicated ? static_cast<Condition>(operands.back().value) : Condition::always;
}
// A copy that has a predicate. For after allocation.
inline machine::Inst predicated(machine::Function& function, const machine::Inst& inst, Condition condition) {
  machine::Inst copy = function.clone(inst);
  function.operand_pool.push_back(predicate(condition));
  ++copy.operand_count;
  return copy;
}

enum class Shift : u8 { lsl, lsr, asr, ror };

// The `shift` operand. The amount is less than 32, or 32 for a shift to the right.
constexpr machine::Operand shifted(Shift kind, u32 amount) {
  return machine::Operand::immediate(amount == 0 ? 0 : static_cast<u32>(kind) << 6 | amount);
}
// A rotation by one bit, through the carry.
inline constexpr machine::Operand rrx = machine::Operand::immediate(static_cast<u32>(Shift::ror) << 6);
constexpr Shift shift_kind(u32 shift) { return static_cast<Shift>(shift >> 6); }
constexpr u32 shift_amount(u32 shift) { return shift & 63; }

enum class Barrier : u8 { ishst = 10, ish = 11, st = 14, sy = 15 };

// The twelve bits of a data-processing immediate. See the ARMv7-A manual, "Modified immediate constants".
constexpr std::optional<u32> modified_immediate(u32 value, bool is_thumb) {
  if (value < 256) return value;
  if (!is_thumb) {
    for (const int turn : {0, 8}) {  // The second is for a byte that wraps around.
      const u32 turned = std::rotl(value, turn);
      const int low = std::countr_zero(turned) & ~1;
      if (turned >> low < 256) return (32 + turn - low) % 32 / 2 << 8 | turned >> low;
    }
    return std::nullopt;
  }
  const int low = 24 - std::countl_zero(value);
  if (std::countr_zero(value) >= low) return (32 - low) << 7 | (value >> low & 0x7f);
  if (value == (value & 0xff) * 0x00010001) return 0x100 | (value & 0xff);
  if (value == (value & 0xff00) * 0x00010001) return 0x200 | (value >> 8 & 0xff);
  if (value == (value & 0xff) * 0x01010101) return 0x300 | (value & 0xff);
  return std::nullopt;
}
constexpr bool is_modified_immediate(u32 value, bool is_thumb) {
  return modified_immediate(value, is_thumb).has_value();
}
// For ADDri and SUBri, but not their forms that set the flags.
constexpr bool is_add_immediate(u32 value, bool is_thumb) {
  return (is_thumb && value < 4096) || is_modified_immediate(value, is_thumb);
}

// The `float8` operand for the bits of a float or a double: a sign, three bits of exponent and four of fraction.
constexpr std::optional<u32> float_immediate(u64 bits, bool is_double) {
  const u32 fraction_size = is_double ? 52 : 23;
  const u32 exponent_size = is_double ? 11 : 8;
  const u64 exponent = (bits >> fraction_size & low_mask(exponent_size)) - low_mask(exponent_size - 1) + 3;
  if ((bits & low_mask(fraction_size - 4)) != 0 || exponent > 7) return std::nullopt;
  return (bits >> (fraction_size + exponent_size) & 1) << 7 | (exponent ^ 4) << 4 | (bits >> (fraction_size - 4) & 15);
}

}  // namespace lathe::arm
