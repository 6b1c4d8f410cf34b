// The general and predicate registers, and their roles in the ABI.
#pragma once

#include "machine/target.h"

namespace lathe::hexagon {

inline constexpr i32 word_size = 4;
inline constexpr i32 pair_size = 8;

// A pair is named by its even register.
enum : machine::Reg {
  r0 = 0,  // Arguments and results start here,
  r1 = 1,
  r5 = 5,  // and arguments end here.
  r14 = 14,
  r15 = 15,
  r16 = 16,
  r19 = 19,
  base_pointer = 27,  // Only in a function whose stack pointer moves.
  scratch = 28,       // It belongs to no pair, so frame lowering has it: a predicate reaches memory only through it.
  sp = 29,
  fp = 30,
  lr = 31,
  p0 = 32,
  p3 = 35,
};

enum : machine::RegClass { any, gpr, pair, pred };

inline constexpr machine::RegSet general_registers = machine::RegSet::range(r0, base_pointer);
inline constexpr machine::RegSet predicate_registers = machine::RegSet::range(p0, p3);
inline constexpr machine::RegSet allocatable_registers = general_registers | predicate_registers;
inline constexpr machine::RegSet callee_saved_registers = machine::RegSet::range(r16, base_pointer);
inline constexpr machine::RegSet caller_saved_registers = allocatable_registers - callee_saved_registers;

extern const machine::RegisterInfo register_info;

}  // namespace lathe::hexagon
