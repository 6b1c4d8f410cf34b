// Builds a frame and takes it down again. frame_plan.h has the picture.
//
// General and floating-point registers are saved before r1 moves and restored after it has moved back, while their
// slots are in the red zone. So their offsets are always small. One instruction both moves r1 and stores the back
// chain.
//
// The unwind steps are exact at every instruction, so a profiler or a signal handler can walk the stack from anywhere.
#include <utility>

#include "target/ppc64/frame_builder.h"

namespace lathe::ppc64 {

using machine::FrameState;
using machine::RegSet;

// A prologue with a base pointer needs r12 and the flags, and only at the entry are those sure to be free.
IdVec<ir::BlockId, FrameState> FrameBuilder::place_frame() {
  const RegSet saved = layout_.saved | layout_.saved_vectors;
  if (!function_.options.optimize || layout_.has_base_pointer || (layout_.size == 0 && saved.empty()))
    return IdVec<BlockId, FrameState>(function_.arena());
  // Of the reserved registers, only the stack pointer depends on the frame.
  const RegSet reserved = std::exchange(function_.frame.reserved, {r1});
  IdVec<BlockId, FrameState> states = shrink_wrap(function_, saved);
  function_.frame.reserved = reserved;
  return states;
}

// The canonical frame address plus `offset`, between the prologue and an epilogue.
FrameBuilder::Location FrameBuilder::frame_top(i64 offset) const {
  if (layout_.has_base_pointer) return {base_pointer, offset};
  return {layout_.has_frame_pointer ? frame_pointer : Reg{r1}, layout_.size + offset};
}

// Unwind steps follow the order of the code, which need not be the order in which it runs.
void FrameBuilder::describe_frame(bool is_present) {
  const Location top = is_present ? frame_top() : Location{r1, 0};
  if (layout_.size != 0) unwind(Unwind::define_cfa, top.base, top.offset);
  describe_link(is_present);
  describe_saves(layout_.saved | layout_.saved_vectors, is_present);
}

void FrameBuilder::describe_saves(RegSet regs, bool are_saved) {
  for (const Reg reg : regs)
    are_saved ? unwind(Unwind::saved_at, reg, layout_.offset_of(reg)) : unwind(Unwind::restored, reg);
}

void FrameBuilder::describe_link(bool is_saved) {
  constexpr Reg link = machine::UnwindStep::return_address;
  if (layout_.saves_link) is_saved ? unwind(Unwind::saved_at, link, link_save_offset) : unwind(Unwind::restored, link);
}

void FrameBuilder::emit_prologue() {
  if (layout_.saves_link) emit(MFLR, r0);
  for (const Reg reg : layout_.saved) store(reg, {r1, layout_.offset_of(reg)});
  if (layout_.saves_link) store(r0, {r1, link_save_offset});
  describe_link(true);
  describe_saves(layout_.saved, true);
  if (layout_.size != 0) allocate();
  if (layout_.has_frame_pointer) {
    move(frame_pointer, r1);
    if (!layout_.has_base_pointer) unwind(Unwind::cfa_register, frame_pointer);
  }
  for (const Reg reg : layout_.saved_vectors) store(reg, frame_top(layout_.offset_of(reg)));
  describe_saves(layout_.saved_vectors, true);
}

void FrameBuilder::allocate() {
  if (layout_.has_base_pointer) {
    move(base_pointer, r1);
    unwind(Unwind::cfa_register, base_pointer);
    access(ADDI, r12, {r1, -layout_.size});
    emit(RLDICR, r12, r12, 0, static_cast<i32>(63 - floor_log2(layout_.alignment)));
    emit(SUBF, r12, r1, r12);
    move(r0, r1);
    return grow_stack(r12);
  }
  if (fits_signed(-layout_.size, 16)) {
    emit(STDU, r1, r1, r1, static_cast<i32>(-layout_.size));
  } else {
    load_immediate(r0, -layout_.size);
    emit(STDUX, r1, r1, r1, r0);
  }
  unwind(Unwind::cfa_offset, machine::no_reg, layout_.size);
}

// Adds a negative distance to r1. The back chain is in r0.
void FrameBuilder::grow_stack(Reg distance) {
  if (function_.source.attributes().has(ir::attribute::probe_stack)) {
    const u32 loop = out_.size();
    emit(CMPDI, distance, -page_size);
    emit(BF_BY, cr0_lt, distance_to(out_.size() + 4));
    emit(STDU, r1, r0, r1, -page_size);
    emit(ADDI, distance, distance, page_size);
    emit(B_BY, distance_to(loop));
  }
  emit(STDUX, r1, r0, r1, distance);
}

void FrameBuilder::emit_epilogue() {
  for (const Reg reg : layout_.saved_vectors) load(reg, frame_top(layout_.offset_of(reg)));
  describe_saves(layout_.saved_vectors, false);
  if (layout_.size != 0) {
    access(ADDI, r1, frame_top());
    unwind(Unwind::define_cfa, r1, 0);
  }
  if (layout_.saves_link) load(r0, {r1, link_save_offset});
  for (const Reg reg : layout_.saved) load(reg, {r1, layout_.offset_of(reg)});
  if (layout_.saves_link) emit(MTLR, r0);
  describe_link(false);
  describe_saves(layout_.saved, false);
  describes_frame_ = false;
}

}  // namespace lathe::ppc64
