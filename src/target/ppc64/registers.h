// The PowerPC registers and their classes. Each bank of 32 follows the hardware's numbering.
#pragma once

#include "machine/target.h"

namespace lathe::ppc64 {

// clang-format off
enum : machine::Reg {
  r0, r1, r2, r3, r4, r5, r6, r7, r8, r9, r10, r11, r12, r13, r14, r15,
  r16, r17, r18, r19, r20, r21, r22, r23, r24, r25, r26, r27, r28, r29, r30, r31,
  f0, f1, f2, f3, f4, f5, f6, f7, f8, f9, f10, f11, f12, f13, f14, f15,
  f16, f17, f18, f19, f20, f21, f22, f23, f24, f25, f26, f27, f28, f29, f30, f31,
  v0, v1, v2, v3, v4, v5, v6, v7, v8, v9, v10, v11, v12, v13, v14, v15,
  v16, v17, v18, v19, v20, v21, v22, v23, v24, v25, v26, v27, v28, v29, v30, v31,
  // The bits of the condition register. After a floating-point comparison, `so` means unordered.
  cr0_lt, cr0_gt, cr0_eq, cr0_so, cr1_lt, cr1_gt, cr1_eq, cr1_so, cr2_lt, cr2_gt, cr2_eq, cr2_so,
  cr3_lt, cr3_gt, cr3_eq, cr3_so, cr4_lt, cr4_gt, cr4_eq, cr4_so, cr5_lt, cr5_gt, cr5_eq, cr5_so,
  cr6_lt, cr6_gt, cr6_eq, cr6_so, cr7_lt, cr7_gt, cr7_eq, cr7_so,
};
// clang-format on

// The link register is never allocated and is in no RegSet. Only unwind steps name it.
inline constexpr machine::Reg link_register = cr7_so + 1;

// An integer narrower than its register leaves the upper bits undefined.
enum : machine::RegClass {
  any,
  gpr,
  gpr_not_r0,  // For an operand in which r0 would read as zero.
  fpr,         // Floats too are held in the format of a double.
  vr,
  crbit,
};

inline constexpr machine::RegSet general_registers = machine::RegSet::range(r0, r31);
inline constexpr machine::RegSet float_registers = machine::RegSet::range(f0, f31);
inline constexpr machine::RegSet vector_registers = machine::RegSet::range(v0, v31);
inline constexpr machine::RegSet condition_bits = machine::RegSet::range(cr0_lt, cr7_so);
// Values live in the volatile fields only, so the condition register is never saved. cr0 serves as the flags.
inline constexpr machine::RegSet value_bits =
    machine::RegSet::range(cr1_lt, cr1_so) | machine::RegSet::range(cr5_lt, cr7_so);

// r0 is the scratch register of frames and pseudo-instructions, r1 the stack pointer, r2 the TOC pointer and r13 the
// thread pointer.
inline constexpr machine::RegSet reserved_registers = machine::RegSet{r0, r1, r2, r13} | (condition_bits - value_bits);
inline constexpr machine::RegSet callee_saved_registers =
    machine::RegSet::range(r14, r31) | machine::RegSet::range(f14, f31) | machine::RegSet::range(v20, v31);

constexpr bool is_in_vector_register(ir::Type type) { return type.is_vector() || type == ir::types::f128; }

// The number by which an instruction names a register.
constexpr u32 hardware_number(machine::Reg reg) { return reg % 32; }
// VSX numbers the floating-point registers from 0 and the vector registers from 32.
constexpr u32 vsx_number(machine::Reg reg) { return reg - f0; }

extern const machine::RegisterInfo register_info;

}  // namespace lathe::ppc64
