// Chooses the registers that address a frame, and lays the frame out. frame_plan.h has the picture.
#include "target/x86_64/frame_plan.h"

#include <algorithm>

#include "machine/frame.h"
#include "support/error.h"

namespace lathe::x86_64 {
namespace {

using machine::Function;
using machine::Reg;
using machine::RegSet;
using machine::Slot;

// psABI, "The Stack Frame": signal handlers leave this much below %rsp alone.
constexpr u64 red_zone_size = 128;
// With locals up to this size, spills and outgoing arguments cannot push a slot out of a displacement's reach.
constexpr u64 max_near_locals = u64{1} << 29;

// Takes a callee-saved register that no instruction needs for itself.
Reg reserve_spare_register(Function& function, std::string_view purpose) {
  RegSet taken = function.frame.reserved;
  for (const machine::Operand& operand : function.operand_pool)
    if (operand.has(machine::Operand::fixed)) taken.add(operand.reg);
  for (const RegSet clobbers : function.clobber_sets) taken |= clobbers;
  for (const Reg reg : {rbx, r14, r15, r13, r12}) {
    if (taken.has(reg)) continue;
    function.frame.reserved.add(reg);
    function.frame.written.add(reg);
    return reg;
  }
  unsupported(purpose, " in a function that leaves no callee-saved register free");
}

bool may_use_red_zone(const Function& function) {
  return !function.frame.has_calls && !function.frame.has_dynamic_allocas && !frame_needs(function).realignment &&
         !function.source.attributes().has(ir::attribute::no_red_zone) &&
         !convention_of(function.source.signature).is_windows;
}

void choose_saved_registers(Function& function, FrameLayout& layout) {
  const ir::Signature& signature = function.source.signature;
  RegSet written = function.frame.written;
  if (function.source.attributes().has(ir::attribute::probe_stack)) written.add(convention_of(signature).scratch);
  const RegSet saved = written & preserved_registers(signature);
  layout.pushed = saved & general_registers;
  if (layout.has_frame_pointer) layout.pushed.remove(rbp);
  layout.saved_vectors = saved & vector_registers;
  if (layout.saved_vectors.empty()) return;
  layout.vector_area = function.slots.add({layout.saved_vectors.size() * layout.vector_size, stack_alignment});
  function.operand_pool.push_back(machine::Operand::slot(layout.vector_area));  // Only a named slot is given room.
}

}  // namespace

void reserve_frame_registers(Function& function) {
  machine::Frame& frame = function.frame;
  FrameNeeds& needs = frame_needs(function);
  frame.reserved.add(rsp);
  if (function.is_naked()) return;

  u64 alignment = needs.call_alignment;
  u64 size = 0;
  for (const Slot& slot : function.slots) {
    if (slot.kind != Slot::Kind::local) continue;
    alignment = std::max(alignment, slot.alignment);
    size += std::min(slot.size, max_near_locals) + slot.alignment;
  }
  if (alignment > max_near_locals) unsupported("a stack alignment of ", alignment, " bytes");
  if (alignment > stack_alignment || function.source.attributes().has(ir::attribute::realign_stack))
    needs.realignment = alignment;

  const bool is_huge = size > max_near_locals;
  frame.needs_frame_pointer |=
      frame.has_dynamic_allocas || needs.realignment || is_huge || function.wants_frame_pointer();
  if (frame.needs_frame_pointer) frame.reserved.add(rbp);
  if (needs.realignment && frame.has_dynamic_allocas)
    needs.base_pointer = reserve_spare_register(function, "dynamic and over-aligned allocas");
  if (is_huge) needs.far_pointer = reserve_spare_register(function, "a huge stack frame");
}

FrameLayout lay_out_frame(Function& function, u32 vector_size) {
  const machine::Frame& frame = function.frame;
  const FrameNeeds& needs = frame_needs(function);
  FrameLayout layout{.vector_size = vector_size, .has_frame_pointer = frame.needs_frame_pointer};
  if (!function.is_naked()) choose_saved_registers(function, layout);
  const u32 frame_pointer_depth = 2 * word_size + needs.tail_call_growth;
  const u32 pushed_size = layout.pushed.size() * word_size;
  layout.pushes_end = frame_pointer_depth + pushed_size - (layout.has_frame_pointer ? 0 : word_size);
  layout.outgoing_size = align_to(frame.outgoing_size, frame.has_dynamic_allocas ? needs.call_alignment : word_size);
  const u64 least_alignment = frame.has_calls || frame.has_dynamic_allocas ? stack_alignment : word_size;

  const bool from_frame_pointer = layout.has_frame_pointer && !needs.realignment;
  if (from_frame_pointer) {
    const machine::SlotArea area = lay_out_slots(function, rbp, machine::Growth::down, pushed_size);
    layout.allocation = align_to(area.size + layout.outgoing_size, least_alignment) - pushed_size;
  } else {
    const Reg base = needs.base_pointer != machine::no_reg ? needs.base_pointer : Reg{rsp};
    const machine::SlotArea area = lay_out_slots(function, base, machine::Growth::up, layout.outgoing_size);
    layout.allocation =
        align_to(layout.pushes_end + area.size, std::max(area.alignment, least_alignment)) - layout.pushes_end;
  }

  const u64 in_red_zone = may_use_red_zone(function) ? std::min(layout.allocation, red_zone_size) : 0;
  layout.allocation -= in_red_zone;
  for (Slot& slot : function.slots) {
    if (slot.kind == Slot::Kind::incoming) {
      slot.base = layout.has_frame_pointer ? rbp : rsp;
      slot.offset += layout.has_frame_pointer ? frame_pointer_depth : layout.pushes_end + layout.allocation;
    } else if (!from_frame_pointer) {
      slot.offset -= in_red_zone;
    }
  }
  return layout;
}

}  // namespace lathe::x86_64
