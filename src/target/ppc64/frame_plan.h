// The shape of a PPC64 frame, from high addresses to low:
//
//   the caller's parameter save area
//   the caller's linkage area             Holds this function's return address.
//   saved f and r registers           <-  The canonical frame address is just above, and so is r30 if it is the base.
//   saved v registers
//   locals and spills
//   dynamic allocas
//   the parameter save area
//   the linkage area                  <-  r1. It starts with the back chain, the address of the caller's.
//
// Locals are addressed from r1, or from r31, which keeps the value that r1 has after the prologue. A leaf whose frame
// fits in the red zone leaves r1 alone.
#pragma once

#include "machine/function.h"
#include "target/ppc64/calling_convention.h"

namespace lathe::ppc64 {

inline constexpr machine::Reg frame_pointer = r31;
// For a frame that the prologue cannot make in one step of a known size.
inline constexpr machine::Reg base_pointer = r30;
inline constexpr u32 stack_alignment = 16;
// A guard page stops only those who touch it, so with probes r1 never moves further than this untouched.
inline constexpr i32 page_size = 4096;

struct FrameLayout {
  machine::RegSet saved;  // General and floating-point registers, the last of them highest.
  machine::RegSet saved_vectors;
  bool saves_link = false;
  bool has_frame_pointer = false;
  bool has_base_pointer = false;
  u64 alignment = stack_alignment;
  i64 outgoing_size = 0;  // The linkage and parameter save areas.
  i64 size = 0;           // How far r1 moves, before any realignment.

  // From the canonical frame address.
  i64 offset_of(machine::Reg saved_register) const;
};

// Before allocation.
void reserve_frame_registers(machine::Function& function, Abi abi);
// After it. Gives every slot its base and offset.
FrameLayout lay_out_frame(machine::Function& function, Abi abi);

}  // namespace lathe::ppc64
