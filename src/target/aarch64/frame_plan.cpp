// Chooses the registers that address a frame, and lays the frame out. frame_plan.h has the picture.

#include "target/aarch64/frame_plan.h"

#include "machine/frame.h"
#include "support/error.h"
#include "target/aarch64/calling_convention.h"

namespace lathe::aarch64 {

using machine::Function;
using machine::RegSet;
using machine::Slot;

void reserve_frame_registers(Function& function) {
  machine::Frame& frame = function.frame;
  frame.reserved |= reserved_registers;
  if (function.is_naked()) return;

  frame.needs_frame_pointer |= frame.has_dynamic_allocas || function.wants_frame_pointer();
  for (const Slot& slot : function.slots)
    frame.needs_frame_pointer |= slot.kind == Slot::Kind::local && slot.alignment > stack_alignment;
  // A leaf that has no record of its own still leaves the chain of records whole.
  if (frame.needs_frame_pointer || function.options.frame_pointer != ir::FramePointer::none)
    frame.reserved.add(frame_pointer);
  if (frame.has_dynamic_allocas) frame.reserved.add(base_pointer);
}

FrameLayout lay_out_frame(Function& function) {
  const machine::Frame& frame = function.frame;
  FrameLayout layout;
  if (function.is_naked()) return layout;

  const RegSet record = {frame_pointer, link_register};
  layout.has_frame_pointer = frame.needs_frame_pointer;
  layout.saved = frame.written & preserved_by(function.source.signature.convention);
  if (frame.has_calls) layout.saved.add(link_register);
  if (frame.has_dynamic_allocas) layout.saved.add(base_pointer);
  if (layout.has_frame_pointer) layout.saved |= record;
  for (const RegSet group : {layout.saved & record, layout.saved - record})
    for (const machine::Reg reg : group) layout.save_list[layout.save_count++] = reg;

  layout.outgoing_size = align_to(frame.outgoing_size, stack_alignment);
  const machine::Reg base = frame.has_dynamic_allocas ? base_pointer : machine::Reg{sp};
  const machine::SlotArea area = lay_out_slots(function, base, machine::Growth::up, layout.outgoing_size);
  layout.alignment = std::max(layout.alignment, area.alignment);
  layout.locals_size = align_to(area.size, stack_alignment);

  for (Slot& slot : function.slots) {
    if (slot.kind != Slot::Kind::incoming) continue;
    slot.base = layout.has_frame_pointer ? frame_pointer : base;
    slot.offset += layout.saves_size() + (layout.has_frame_pointer ? 0 : layout.locals_size);
  }
  return layout;
}

}  // namespace lathe::aarch64
