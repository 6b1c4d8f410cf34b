// The ARM registers and their classes.
//
// Registers are numbered in units of 32 bits. The VFP file is 64 of them, which the S, D and Q registers view one, two
// and four at a time, so s4, d2 and q1 have the same number. A value's class, or an operand's type in its row, says
// which is meant. Only the first half of the file has S registers.
#pragma once

#include "machine/target.h"

namespace lathe::arm {

// clang-format off
enum : machine::Reg {
  r0, r1, r2, r3, r4, r5, r6, r7, r8, r9, r10, r11, r12, sp, lr, pc,
  s0 = 32, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11, s12, s13, s14, s15,
  s16, s17, s18, s19, s20, s21, s22, s23, s24, s25, s26, s27, s28, s29, s30, s31,
  d0 = s0, d1 = s2, d2 = s4, d3 = s6, d4 = s8, d5 = s10, d6 = s12, d7 = s14, d8 = s16, d15 = s30, d16 = 64, d31 = 94,
  q0 = s0,
};
// clang-format on

inline constexpr u32 single_width = 1;
inline constexpr u32 double_width = 2;
inline constexpr u32 quad_width = 4;

constexpr machine::Reg single_register(u32 number) { return s0 + number; }
constexpr machine::Reg double_register(u32 number) { return s0 + number * double_width; }
constexpr machine::Reg quad_register(u32 number) { return s0 + number * quad_width; }
// The numbers by which assembly names the registers that contain a unit.
constexpr u32 single_number(machine::Reg reg) { return reg - s0; }
constexpr u32 double_number(machine::Reg reg) { return (reg - s0) / double_width; }

// An integer narrower than its register leaves the upper bits undefined.
enum : machine::RegClass {
  any,
  gpr,
  gpr_low,  // r0 to r7
  dpr,
  spr,
  qpr,
  dpr_low,     // d0 to d15, which have S registers in them.
  dpr_lowest,  // d0 to d7
};

inline constexpr machine::RegSet general_registers = machine::RegSet::range(r0, r12) | machine::RegSet{lr};
inline constexpr machine::RegSet low_registers = machine::RegSet::range(r0, r7);
inline constexpr machine::RegSet float_registers = machine::RegSet::range(d0, d31 + 1);
inline constexpr machine::RegSet single_registers = machine::RegSet::range(s0, s31);
// To be reserved unless the processor has 32 D registers.
inline constexpr machine::RegSet upper_float_registers = float_registers - single_registers;

// AAPCS32, "Machine Registers". A function that writes lr must save it like these, so RegisterInfo counts it among
// them, but no call preserves it.
inline constexpr machine::RegSet callee_saved_registers =
    machine::RegSet::range(r4, r11) | machine::RegSet::range(d8, d15 + 1);
inline constexpr machine::RegSet caller_saved_registers =
    (general_registers | float_registers) - callee_saved_registers;

extern const machine::RegisterInfo register_info;

}  // namespace lathe::arm
