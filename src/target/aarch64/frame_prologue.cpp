// Builds a frame and takes it down again. frame_plan.h has the picture.
//
// Registers are saved two at a time, and the first store also makes room for them all. The unwind steps are exact at
// every instruction, so a profiler or a signal handler can walk the stack from anywhere.

#include <utility>

#include "target/aarch64/frame_builder.h"

namespace lathe::aarch64 {
namespace {

using machine::no_reg;

// A guard page stops only those who touch it, so with probes sp never moves further than this untouched.
constexpr i32 page_size = 4096;

}  // namespace

// Unwind steps follow the order of the code, which need not be the order in which it runs.
void FrameBuilder::describe_frame(bool is_present) {
  if (layout_.save_count == 0 && layout_.locals_size == 0) return;
  if (is_present && std::exchange(remembers_frame_, false)) return unwind(Unwind::restore_state);
  if (!is_present) {
    unwind(Unwind::define_cfa, sp, 0);
  } else if (layout_.has_frame_pointer) {
    unwind(Unwind::define_cfa, frame_pointer, layout_.saves_size());
  } else {
    unwind(Unwind::define_cfa, sp, layout_.saves_size() + layout_.locals_size);
  }
  describe_saves(is_present);
}

void FrameBuilder::describe_saves(bool are_saved) {
  i64 offset = -layout_.saves_size();
  for (const Reg reg : layout_.saves()) {
    are_saved ? unwind(Unwind::saved_at, reg, offset) : unwind(Unwind::restored, reg);
    offset += FrameLayout::save_size;
  }
}

void FrameBuilder::transfer_saves(bool restores) {
  const Span<const Reg> saves = layout_.saves();
  const auto transfer = [&](u32 first, const Address& place) {
    const bool is_float = vector_registers.has(saves[first]);
    const Opcode opcode = restores ? (is_float ? LDRD : LDRX) : (is_float ? STRD : STRX);
    const bool is_pair = first + 1 < saves.size() && vector_registers.has(saves[first + 1]) == is_float;
    is_pair ? emit(pair_form(opcode), saves[first], saves[first + 1], place) : emit(opcode, saves[first], place);
    return first + 1 + is_pair;
  };
  if (!restores) {
    transfer(0, at(sp, -layout_.saves_size(), Address::pre_index));
    unwind(Unwind::cfa_offset, no_reg, layout_.saves_size());
  }
  const bool starts_with_pair = saves.size() > 1 && vector_registers.has(saves[0]) == vector_registers.has(saves[1]);
  for (u32 next = 1 + starts_with_pair; next < saves.size();)
    next = transfer(next, at(sp, next * FrameLayout::save_size));
  if (restores) transfer(0, at(sp, layout_.saves_size(), Address::post_index));
}

void FrameBuilder::emit_prologue() {
  if (layout_.save_count > 0) transfer_saves(false);
  describe_saves(true);
  if (layout_.has_frame_pointer) {
    add_offset(frame_pointer, {sp, 0});
    unwind(Unwind::cfa_register, frame_pointer);
  }
  if (layout_.locals_size > 0) allocate_locals();
  if (function_.frame.has_dynamic_allocas) add_offset(base_pointer, {sp, 0});
}

void FrameBuilder::allocate_locals() {
  const i64 size = layout_.locals_size;
  const bool probes = function_.source.attributes().has(ir::attribute::probe_stack) && size > page_size / 4;
  const bool realigns = layout_.alignment > stack_alignment;
  const i64 total = layout_.saves_size() + size;
  if (!probes && !realigns && is_addend(size)) {
    emit(SUBXri, sp, sp, static_cast<i32>(size));
    if (!layout_.has_frame_pointer) unwind(Unwind::cfa_offset, no_reg, total);
    return;
  }
  add_offset(x17, {sp, -size});
  if (realigns) emit(ANDXri, x17, x17, *encode_bitmask(-layout_.alignment, 64));
  if (!layout_.has_frame_pointer) unwind(Unwind::define_cfa, x17, total);
  lower_stack_to(x17);
  if (!layout_.has_frame_pointer) unwind(Unwind::cfa_register, sp);
}

void FrameBuilder::lower_stack_to(Reg bottom) {
  if (!function_.source.attributes().has(ir::attribute::probe_stack)) return add_offset(sp, {bottom, 0});
  const u32 loop = out_.size();
  emit(SUBXri, sp, sp, page_size);
  emit(CMP_SP, sp, bottom);
  emit(BCC, Condition::ls, distance_to(loop + 5));
  emit(STRX, xzr, at(sp));
  emit(B, distance_to(loop));
  add_offset(sp, {bottom, 0});
  emit(LDRX, xzr, at(sp));
}

void FrameBuilder::emit_epilogue() {
  if (layout_.save_count == 0 && layout_.locals_size == 0) return;
  if (!std::exchange(remembers_frame_, true)) unwind(Unwind::remember_state);
  describes_frame_ = false;

  const bool has_moved = layout_.locals_size > 0 || function_.frame.has_dynamic_allocas;
  if (layout_.has_frame_pointer) {
    if (has_moved) add_offset(sp, {frame_pointer, 0});
  } else if (is_addend(layout_.locals_size)) {
    add_offset(sp, {sp, layout_.locals_size});
  } else {
    add_offset(x17, {sp, layout_.locals_size});
    add_offset(sp, {x17, 0});
  }
  if (has_moved || layout_.has_frame_pointer) unwind(Unwind::define_cfa, sp, layout_.saves_size());
  if (layout_.save_count == 0) return;
  transfer_saves(true);
  unwind(Unwind::cfa_offset, no_reg, 0);
  describe_saves(false);
}

}  // namespace lathe::aarch64
