// What selection learns about a function's frame, and the layout that follows from it once registers are allocated.
#pragma once

#include "machine/function.h"
#include "target/x86_64/calling_convention.h"

namespace lathe::x86_64 {

inline constexpr u32 word_size = 8;
inline constexpr u32 stack_alignment = 16;

// Selection leaves this in Function::target_data.
struct FrameNeeds {
  u32 call_alignment = stack_alignment;  // Of %rsp at calls: more if an over-aligned argument goes on the stack.
  u32 bytes_popped = 0;                  // As the function returns.
  u32 tail_call_growth = 0;              // How many more bytes of arguments a tail call passes than came in.
  u64 realignment = 0;                   // What the prologue must align %rsp to, if the caller has not.
  // Addresses the locals when %rsp moves and %rbp is not aligned.
  machine::Reg base_pointer = machine::no_reg;
  // Builds the addresses that a 32-bit displacement cannot reach.
  machine::Reg far_pointer = machine::no_reg;
};

inline FrameNeeds& frame_needs(const machine::Function& function) {
  return *static_cast<FrameNeeds*>(function.target_data);
}

// Decides, before allocation, which registers the frame keeps for itself.
void reserve_frame_registers(machine::Function& function);

// From high addresses to low, a frame holds:
//
//   incoming arguments     <- the canonical frame address, CFA
//   return address
//   room for a tail call's extra arguments
//   saved %rbp             <- %rbp, if there is a frame pointer
//   pushed registers
//   padding, if the stack is realigned
//   slots, among them the saved vector registers
//   dynamic allocas
//   outgoing arguments     <- %rsp
struct FrameLayout {
  machine::RegSet pushed;  // Without a frame pointer's %rbp.
  machine::RegSet saved_vectors;
  machine::SlotId vector_area;
  u32 vector_size = 0;
  bool has_frame_pointer = false;
  u32 pushes_end = 0;  // How far below the CFA the pushes end.
  u64 allocation = 0;  // What the prologue then subtracts from %rsp.
  u32 outgoing_size = 0;
};

// Also gives each slot its base and offset.
FrameLayout lay_out_frame(machine::Function& function, u32 vector_size);

}  // namespace lathe::x86_64
