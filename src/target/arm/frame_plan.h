// The shape of an ARM frame, from high addresses to low:
//
//   the stack arguments               <-  The canonical frame address.
//   the pushed argument registers
//   saved core registers              <-  The frame pointer points at its own saved value, and lr's is just above.
//   saved D registers
//   locals and spills
//   dynamic allocas
//   outgoing arguments                <-  sp
//
// Thumb's frame pointer is r7, so there r8 to r11 take a second push. Locals are addressed from sp, or from r6, which
// keeps the value that sp has after the prologue: offsets upward reach further than those from the frame pointer.
#pragma once

#include "machine/function.h"
#include "target/arm/calling_convention.h"

namespace lathe::arm {

inline machine::Reg frame_pointer(const Subtarget& subtarget) { return subtarget.is_thumb() ? r7 : r11; }
inline constexpr machine::Reg base_pointer = r6;

// What selection leaves in `target_data`.
struct FrameRequest {
  u32 pushed_arguments = 0;  // The last so many of r0 to r3.
};

struct FrameLayout {
  u32 pushed_arguments = 0;
  // Masks of core registers.
  u32 first_push = 0;
  u32 second_push = 0;
  machine::Reg first_double = d8;
  u32 double_count = 0;
  machine::Reg frame_pointer = machine::no_reg;
  bool has_base_pointer = false;
  u32 alignment = stack_alignment;
  i32 outgoing_size = 0;
  i32 locals_size = 0;  // How far sp moves after the pushes, before any realignment.

  bool is_realigned() const { return alignment > stack_alignment; }
  bool is_empty() const { return size() == 0; }
  // Distances below the canonical frame address.
  i32 saves_size() const {
    return (pushed_arguments + std::popcount(first_push | second_push) + double_count * double_width) * word_size;
  }
  i32 size() const { return saves_size() + locals_size; }
  i32 depth_of(machine::Reg saved) const;
};

// Before allocation.
void reserve_frame_registers(machine::Function& function, const Subtarget& subtarget);
// After it. Gives every slot its base and offset.
FrameLayout lay_out_frame(machine::Function& function, const Subtarget& subtarget);

}  // namespace lathe::arm
