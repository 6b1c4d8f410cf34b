// The shape of an AArch64 frame, from high addresses to low:
//
//   arguments on the stack
//   saved d and x registers   <-  The canonical frame address is just above.
//   saved x30
//   saved x29                 <-  x29, if there is a frame pointer.
//   locals and spills
//   dynamic allocas
//   outgoing arguments        <-  sp
//
// Loads and stores reach far upward and only a little way down. So locals are addressed from sp or, if that moves, from
// x19, which keeps the value that it has after the prologue.
#pragma once

#include "machine/function.h"
#include "target/aarch64/registers.h"

namespace lathe::aarch64 {

inline constexpr machine::Reg base_pointer = x19;
inline constexpr u32 stack_alignment = 16;

struct FrameLayout {
  static constexpr u32 save_size = 8;

  Span<const machine::Reg> saves() const { return {save_list, save_count}; }  // From the lowest address up.
  i32 saves_size() const { return static_cast<i32>(align_to(save_count * save_size, stack_alignment)); }

  machine::RegSet saved;
  machine::Reg save_list[32] = {};
  u32 save_count = 0;
  bool has_frame_pointer = false;
  u64 alignment = stack_alignment;
  i64 outgoing_size = 0;
  i64 locals_size = 0;  // With the outgoing arguments, and before any realignment.
};

// Before allocation.
void reserve_frame_registers(machine::Function& function);

// After it. Gives every slot its base and offset.
FrameLayout lay_out_frame(machine::Function& function);

}  // namespace lathe::aarch64
