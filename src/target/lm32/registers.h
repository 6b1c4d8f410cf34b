// The 32 registers, and their roles in GCC's ABI.
#pragma once

#include "machine/target.h"

namespace lathe::lm32 {

inline constexpr i32 word_size = 4;

// Numbered as in the hardware and in DWARF.
enum : machine::Reg {
  zero = 0,  // By convention only: start-up code clears it, and nothing writes it again.
  r1 = 1,    // Arguments and results start here,
  r2 = 2,
  r8 = 8,  // and arguments end here.
  static_chain = 9,
  r10 = 10,
  r11 = 11,
  base_pointer = 25,  // Only in a function whose stack pointer moves.
  fp = 27,
  sp = 28,
  ra = 29,
};

enum : machine::RegClass { any, gpr };

// gp belongs to the program, and ea and ba to exception handlers. Once it is saved, ra is frame lowering's scratch.
inline constexpr machine::RegSet caller_saved_registers = machine::RegSet::range(r1, r10);
inline constexpr machine::RegSet callee_saved_registers = machine::RegSet::range(r11, 25) | machine::RegSet{fp};
inline constexpr machine::RegSet allocatable_registers = caller_saved_registers | callee_saved_registers;

extern const machine::RegisterInfo register_info;

}  // namespace lathe::lm32
