// The x86-64 registers, by their hardware numbers, and their classes.
#pragma once

#include "machine/target.h"

namespace lathe::x86_64 {

// clang-format off
enum : machine::Reg {
  rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15,
  xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7, xmm8, xmm9, xmm10, xmm11, xmm12, xmm13, xmm14, xmm15,
};
// clang-format on

// A value narrower than its register leaves the upper bits undefined, except that an i1 is 0 or 1 in the low byte,
// and that the allocator keeps the zeros above a 32-bit result: gpr32 moves with `movl` and spills all eight bytes.
enum : machine::RegClass {
  any,
  gpr32,
  gpr64,
  abcd,  // The registers that have a high byte.
  fpr32,
  fpr64,
  vec128,  // Also fp128, and x86_fp80, which visits the x87 stack only for one operation at a time.
  vec256,
};

inline constexpr machine::RegSet general_registers = machine::RegSet::range(rax, r15);
inline constexpr machine::RegSet vector_registers = machine::RegSet::range(xmm0, xmm15);
inline constexpr machine::RegSet callee_saved_registers = {rbx, rbp, r12, r13, r14, r15};

extern const machine::RegisterInfo register_info;

}  // namespace lathe::x86_64
