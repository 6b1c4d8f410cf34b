// Chooses the registers that address a frame, and lays the frame out. frame_plan.h has the picture.
#include "target/arm/frame_plan.h"

#include <algorithm>

#include "machine/frame.h"
#include "support/error.h"

namespace lathe::arm {
namespace {

using machine::Function;
using machine::Reg;
using machine::RegSet;
using machine::Slot;

constexpr u64 max_alignment = 1 << 29;
constexpr u64 max_frame_size = (u64{1} << 31) - 4096;

// `alignstack` asks for at most 16.
u32 least_alignment(const Function& function) {
  return function.source.attributes().has(ir::attribute::realign_stack) ? 2 * stack_alignment : stack_alignment;
}

void choose_saves(const Function& function, const Subtarget& subtarget, FrameLayout& layout) {
  const machine::Frame& frame = function.frame;
  RegSet saved = frame.written & (callee_saved_registers | RegSet{lr});
  if (subtarget.has(Feature::reserve_r9)) saved.remove(r9);
  if (frame.needs_frame_pointer) saved.add(layout.frame_pointer = frame_pointer(subtarget));
  if (layout.has_base_pointer) saved.add(base_pointer);

  for (const Reg reg : (saved & general_registers)) layout.first_push |= 1 << reg;
  // Popping the pc is the shortest way to return, and a frame pointer's prologue and epilogue borrow lr.
  if (layout.first_push || frame.has_calls) layout.first_push |= 1 << lr;
  if (layout.frame_pointer == r7) layout.second_push = layout.first_push & 0xf00;
  layout.first_push -= layout.second_push;

  for (const Reg unit : (saved & float_registers)) {
    if (layout.double_count == 0) layout.first_double = unit & ~1;
    layout.double_count = double_number(unit) - double_number(layout.first_double) + 1;
  }
}

// Pushing one more register is shorter than moving sp by a word and back.
void pad_with_register(const Function& function, FrameLayout& layout) {
  const u32 all = layout.first_push | layout.second_push;
  for (const Reg reg : {r4, r5, r6, r7, r8, r10, r11}) {
    if (all >> reg & 1 || function.frame.reserved.has(reg)) continue;
    (layout.frame_pointer == r7 && reg > r7 ? layout.second_push : layout.first_push) |= 1 << reg;
    return;
  }
}

}  // namespace

i32 FrameLayout::depth_of(Reg saved) const {
  if (float_registers.has(saved)) return saves_size() - (saved - first_double) * word_size;
  const bool is_second = second_push >> saved & 1;
  const u32 above =
      is_second ? std::popcount(first_push) + std::popcount(second_push >> saved) : std::popcount(first_push >> saved);
  return (pushed_arguments + above) * word_size;
}

void reserve_frame_registers(Function& function, const Subtarget& subtarget) {
  machine::Frame& frame = function.frame;
  frame.reserved |= RegSet{sp, pc};
  if (!subtarget.has(Feature::d32)) frame.reserved |= upper_float_registers;
  if (subtarget.has(Feature::reserve_r9)) frame.reserved.add(r9);
  if (function.is_naked()) return;

  u64 alignment = least_alignment(function);
  for (const Slot& slot : function.slots)
    if (slot.kind == Slot::Kind::local) alignment = std::max(alignment, slot.alignment);
  if (alignment > max_alignment) unsupported("a stack alignment of ", alignment, " bytes");
  frame.needs_frame_pointer |=
      frame.has_dynamic_allocas || alignment > stack_alignment || function.wants_frame_pointer();
  if (frame.needs_frame_pointer) frame.reserved.add(frame_pointer(subtarget));
  if (frame.has_dynamic_allocas) frame.reserved.add(base_pointer);
}

FrameLayout lay_out_frame(Function& function, const Subtarget& subtarget) {
  const machine::Frame& frame = function.frame;
  FrameLayout layout;
  if (function.is_naked()) return layout;
  layout.pushed_arguments = static_cast<const FrameRequest*>(function.target_data)->pushed_arguments;
  layout.has_base_pointer = frame.has_dynamic_allocas;
  layout.outgoing_size = align_to(frame.outgoing_size, stack_alignment);
  choose_saves(function, subtarget, layout);

  const Reg base = layout.has_base_pointer ? base_pointer : Reg{sp};
  const machine::SlotArea area = lay_out_slots(function, base, machine::Growth::up, layout.outgoing_size);
  if (area.size > max_frame_size) unsupported("a stack frame of more than 2 GiB");
  layout.alignment = std::max<u32>(least_alignment(function), area.alignment);
  const bool needs_alignment = frame.has_calls || frame.has_dynamic_allocas || area.alignment > word_size;
  if (needs_alignment && area.size == 0 && layout.saves_size() % stack_alignment != 0)
    pad_with_register(function, layout);
  layout.locals_size =
      align_to(layout.saves_size() + area.size, needs_alignment ? stack_alignment : word_size) - layout.saves_size();

  for (Slot& slot : function.slots) {
    if (slot.kind != Slot::Kind::incoming) continue;
    slot.base = layout.is_realigned() ? layout.frame_pointer : base;
    slot.offset += layout.is_realigned() ? layout.depth_of(layout.frame_pointer) : layout.size();
  }
  return layout;
}

}  // namespace lathe::arm
