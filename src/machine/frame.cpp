// Lays out the slots of a frame.
//
// Short displacements make short instructions, so spill slots and small objects go nearest the base register. A stack
// protector overrides that: its guard goes at the highest address with the arrays just below, where an overflow meets
// the guard before anything else.
//
// When optimising, a slot that no operand names takes no room, and locals that are never alive together share theirs.
// Otherwise every local keeps room of its own, for a debugger to show.
#include "machine/frame.h"

#include <algorithm>

#include "machine/target.h"
#include "support/error.h"

namespace lathe::machine {
namespace {

using Protection = ir::StackSlot::Protection;

constexpr u64 max_frame_size = u64{1} << 46;

// The pool also holds operands of instructions that have gone, which at worst keep a slot that could have been dropped.
IdVec<SlotId, bool> slots_needing_room(const Function& function) {
  IdVec<SlotId, bool> needed(function.arena(), function.slots.size(), !function.options.optimize);
  if (function.options.optimize && !function.slots.empty()) {
    for (const Operand& operand : function.operand_pool) {
      if (operand.kind == OperandKind::slot) needed[SlotId(operand.value)] = true;
      if (operand.kind == OperandKind::spilled) needed[function.vregs[operand.vreg()].slot] = true;
    }
  }
  for (const SlotId id : function.slots.ids())
    needed[id] &= function.slots[id].kind == Slot::Kind::local || function.slots[id].kind == Slot::Kind::spill;
  return needed;
}

// Slots are placed in order of rank, from the base outwards. Unprotected ones rank by the logarithm of their size.
constexpr u32 protected_ranks = static_cast<u32>(Protection::guard);
constexpr u32 size_ranks = 12;
constexpr u32 rank_count = size_ranks + 2 * protected_ranks;

u8 rank_of(const Function& function, SlotId id, Growth growth) {
  const auto& locals = function.source.tables().slots;
  const u32 protection = id.index < locals.size() ? static_cast<u32>(locals[id].protection) : 0;
  if (protection > 0)
    return growth == Growth::down ? protected_ranks - protection : protected_ranks + size_ranks + protection - 1;
  const Slot& slot = function.slots[id];
  if (slot.kind == Slot::Kind::spill && slot.size <= 8) return protected_ranks;
  return protected_ranks + std::min<u32>(1 + std::bit_width(slot.size), size_ranks - 1);
}

// A counting sort, which keeps slots of one rank in the order that they were made.
Vec<SlotId> placement_order(const Function& function, const IdVec<SlotId, bool>& placed, Growth growth) {
  IdVec<SlotId, u8> ranks(function.arena(), placed.size());
  u32 starts[rank_count + 1] = {};
  for (const SlotId id : placed.ids())
    if (placed[id]) ++starts[(ranks[id] = rank_of(function, id, growth)) + 1];
  for (u32 rank = 0; rank < rank_count; ++rank) starts[rank + 1] += starts[rank];
  Vec<SlotId> order(function.arena(), starts[rank_count]);
  for (const SlotId id : placed.ids())
    if (placed[id]) order[starts[ranks[id]]++] = id;
  return order;
}

}  // namespace

SlotArea lay_out_slots(Function& function, Reg base, Growth growth, u64 taken) {
  SlotArea area{taken};
  if (function.slots.empty()) return area;

  IdVec<SlotId, bool> placed = slots_needing_room(function);
  const bool may_share = function.options.optimize && !function.frame.calls_returns_twice;
  const IdVec<SlotId, SlotId> hosts =
      may_share ? share_slots(function.source, placed) : IdVec<SlotId, SlotId>(function.arena());
  for (const SlotId id : hosts.ids()) {
    if (hosts[id] == id) continue;
    placed[id] = false;
    Slot& host = function.slots[hosts[id]];
    host.alignment = std::max(host.alignment, function.slots[id].alignment);
  }

  for (const SlotId id : placement_order(function, placed, growth)) {
    Slot& slot = function.slots[id];
    if (slot.size > max_frame_size || area.size > max_frame_size) unsupported("a stack frame of more than 64 TiB");
    // The frame's alignment was settled before there were spills.
    if (slot.kind == Slot::Kind::spill)
      slot.alignment = std::min<u64>(slot.alignment, function.target.registers.stack_alignment);
    slot.base = base;
    area.alignment = std::max(area.alignment, slot.alignment);
    if (growth == Growth::up) {
      slot.offset = align_to(area.size, slot.alignment);
      area.size = slot.offset + slot.size;
    } else {
      area.size = align_to(area.size + slot.size, slot.alignment);
      slot.offset = -area.size;
    }
  }

  for (const SlotId id : hosts.ids()) {
    function.slots[id].base = function.slots[hosts[id]].base;
    function.slots[id].offset = function.slots[hosts[id]].offset;
  }
  return area;
}

}  // namespace lathe::machine
