// The stack frame. The word at sp is free, for a callee or an interrupt, so everything is at least a word above it.
//
//   stack arguments        from the caller's sp + 4
//   unnamed arguments      the registers that `...` may have used, with r8 highest
//   ra
//   the caller's fp        <- fp, if the function has one
//   other saved registers
//   padding                if a local needs more than the stack's four bytes of alignment
//   locals and spills      addressed from sp, or from the base pointer if there are dynamic allocas
//   dynamic allocas
//   outgoing arguments     from sp + 4
#pragma once

#include "machine/target.h"

namespace lathe::lm32 {

// What selection tells frame lowering.
struct FrameRequest {
  u32 unnamed_registers = 0;
  u32 incoming_size = 0;
};

// Ends selection: settles which registers the allocator must leave alone.
void reserve_frame_registers(machine::Function& function, FrameRequest& request);

class FrameLowering final : public machine::FrameLowering {
 public:
  void lower(machine::Function& function) const override;
};

}  // namespace lathe::lm32
