// The offsets that loads and stores can hold.
#pragma once

#include "target/arm/opcodes.h"
#include "target/arm/operands.h"

namespace lathe::arm {

// The `detail` of an offset, for a plain access to a whole, aligned word. Two of those may become one instruction.
inline constexpr u8 pairable_mark = 1;

// An instruction holds a multiple of `step` from `-below` to `above`. The last is a mask.
struct Reach {
  i32 below;
  i32 above;
  i32 step = 1;

  constexpr bool holds(i64 offset) const { return offset >= -below && offset <= above && offset % step == 0; }
  // What is best left to the instruction, if the rest of the offset is added to its base.
  constexpr i32 low_part(i32 offset) const { return offset % step == 0 ? offset & above : 0; }
};

constexpr Reach reach_of(machine::Opcode opcode, bool is_thumb) {
  switch (opcode) {
    case LDRi:
    case STRi:
    case LDRBi:
    case STRBi:
    case PLDi:
    case PLDWi:
    case PLIi: return {is_thumb ? 255 : 4095, 4095};
    case LDRHi:
    case STRHi:
    case LDRSBi:
    case LDRSHi: return {255, is_thumb ? 4095 : 255};
    case LDRDi:
    case STRDi: return is_thumb ? Reach{1020, 1020, 4} : Reach{255, 255};
    case VLDRS:
    case VSTRS:
    case VLDRD:
    case VSTRD: return {1020, 1020, 4};
    case LOAD_QUAD:
    case STORE_QUAD: return {1020, 508, 4};
    default: return {0, 0};
  }
}

}  // namespace lathe::arm
