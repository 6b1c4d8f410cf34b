// Builds a frame and takes it down again. frame_plan.h has the picture.
//
// Once it is saved, and until it is restored, lr is free for a sum that Thumb cannot write straight to sp.
#include <utility>

#include "target/arm/frame_builder.h"

namespace lathe::arm {

using machine::FrameState;
using machine::no_reg;
using machine::RegSet;

// Argument registers can be pushed only while they still hold the arguments.
IdVec<ir::BlockId, FrameState> FrameBuilder::place_frame() {
  if (!function_.options.optimize || layout_.is_empty() || layout_.pushed_arguments)
    return IdVec<BlockId, FrameState>(function_.arena());
  return shrink_wrap(function_, callee_saved_registers | RegSet{lr});
}

// Unwind steps follow the order of the code, which need not be the order in which it runs.
void FrameBuilder::describe_frame(bool is_present) {
  if (depth_ == (is_present ? layout_.size() : 0)) return;
  depth_ = is_present ? layout_.size() : 0;
  is_described_by_sp_ = !is_present || layout_.frame_pointer == no_reg;
  if (is_described_by_sp_) {
    unwind(Unwind::define_cfa, sp, depth_);
  } else {
    unwind(Unwind::define_cfa, layout_.frame_pointer, layout_.depth_of(layout_.frame_pointer));
  }
  describe_saves(layout_.first_push | layout_.second_push, is_present);
  describe_doubles(is_present);
}

void FrameBuilder::describe_saves(u32 core_mask, bool are_saved) {
  for (; core_mask; core_mask &= core_mask - 1) {
    const Reg reg = std::countr_zero(core_mask);
    are_saved ? unwind(Unwind::saved_at, reg, -layout_.depth_of(reg)) : unwind(Unwind::restored, reg);
  }
}

void FrameBuilder::describe_doubles(bool are_saved) {
  for (u32 i = 0; i < layout_.double_count; ++i) {
    const Reg reg = layout_.first_double + i * double_width;
    are_saved ? unwind(Unwind::saved_at, reg, -layout_.depth_of(reg)) : unwind(Unwind::restored, reg);
  }
}

// Says that the last instruction moved sp down.
void FrameBuilder::move_depth(i32 distance) {
  depth_ += distance;
  if (is_described_by_sp_ && distance != 0) unwind(Unwind::cfa_offset, no_reg, depth_);
}

void FrameBuilder::push(u32 mask) {
  if (!mask) return;
  emit(PUSH, static_cast<i32>(mask));
  move_depth(std::popcount(mask) * word_size);
  describe_saves(mask & ~low_mask(argument_gpr_count), true);
}

void FrameBuilder::pop(u32 mask) {
  if (!mask) return;
  emit(POP, static_cast<i32>(mask));
  move_depth(-std::popcount(mask) * i32{word_size});
  describe_saves(mask, false);
}

void FrameBuilder::emit_prologue() {
  push(low_mask(argument_gpr_count) - low_mask(argument_gpr_count - layout_.pushed_arguments));
  push(layout_.first_push);
  if (const Reg frame = layout_.frame_pointer; frame != no_reg) {
    add(frame, sp, depth_ - layout_.depth_of(frame));
    unwind(Unwind::define_cfa, frame, layout_.depth_of(frame));
    is_described_by_sp_ = false;
  }
  push(layout_.second_push);
  if (layout_.double_count) {
    emit(VPUSHD, layout_.first_double, static_cast<i32>(layout_.double_count));
    move_depth(layout_.saves_size() - depth_);
    describe_doubles(true);
  }
  if (layout_.is_realigned()) {
    add(lr, sp, -layout_.locals_size);
    emit(BFC, lr, lr, 0, static_cast<i32>(floor_log2(layout_.alignment)));
    move(sp, lr);
  } else {
    add(sp, sp, -layout_.locals_size);
  }
  move_depth(layout_.locals_size);
  if (layout_.has_base_pointer) move(base_pointer, sp);
}

void FrameBuilder::emit_epilogue(const Inst& exit) {
  if (layout_.is_realigned() || layout_.has_base_pointer) {
    const Reg sum = is_thumb_ ? lr : sp;
    add(sum, layout_.frame_pointer, layout_.depth_of(layout_.frame_pointer) - layout_.saves_size());
    move(sp, sum);
  } else {
    add(sp, sp, layout_.locals_size);
  }
  move_depth(-layout_.locals_size);
  if (layout_.double_count) {
    emit(VPOPD, layout_.first_double, static_cast<i32>(layout_.double_count));
    move_depth(-static_cast<i32>(layout_.double_count * double_width * word_size));
    describe_doubles(false);
  }
  pop(layout_.second_push);
  if (exit.opcode == RET && layout_.first_push && !layout_.pushed_arguments) {
    return emit(POP_RET, static_cast<i32>(layout_.first_push - (1 << lr) + (1 << pc)));
  }
  if (!std::exchange(is_described_by_sp_, true)) unwind(Unwind::define_cfa, sp, depth_);
  pop(layout_.first_push);
  add(sp, sp, layout_.pushed_arguments * word_size);
  move_depth(-depth_);
  out_.push_back(exit);
}

}  // namespace lathe::arm
