// The AArch64 registers and their classes. Each bank of 32 follows the hardware's numbering.
#pragma once

#include "machine/target.h"

namespace lathe::aarch64 {

// clang-format off
enum : machine::Reg {
  x0, x1, x2, x3, x4, x5, x6, x7, x8, x9, x10, x11, x12, x13, x14, x15,
  x16, x17, x18, x19, x20, x21, x22, x23, x24, x25, x26, x27, x28, x29, x30, sp,
  v0, v1, v2, v3, v4, v5, v6, v7, v8, v9, v10, v11, v12, v13, v14, v15,
  v16, v17, v18, v19, v20, v21, v22, v23, v24, v25, v26, v27, v28, v29, v30, v31,
  xzr,  // Shares the number 31 with sp. Which of them it means depends on the operand.
};
// clang-format on

enum : machine::RegClass {
  any,
  gpr,
  fpr,         // A float or a vector of up to 64 bits, in the low end of a vector register.
  vec,         // All 128 bits. A callee keeps only the low half of v8 to v15.
  low_vector,  // v0 to v15, for inline assembly.
};

inline constexpr machine::Reg frame_pointer = x29;
inline constexpr machine::Reg link_register = x30;

inline constexpr machine::RegSet general_registers = machine::RegSet::range(x0, x30);
inline constexpr machine::RegSet vector_registers = machine::RegSet::range(v0, v31);
// x16 and x17, which a linker's veneer may destroy anyway, are the scratch registers of frames and pseudo-instructions.
inline constexpr machine::RegSet reserved_registers = {x16, x17, link_register, sp};
inline constexpr machine::RegSet callee_saved_registers =
    machine::RegSet::range(x19, x29) | machine::RegSet::range(v8, v15);

// The number by which an instruction names a register.
constexpr u32 hardware_number(machine::Reg reg) { return reg == xzr ? 31 : reg % 32; }

extern const machine::RegisterInfo register_info;

}  // namespace lathe::aarch64
