// Places a function's locals and spill slots. The target decides where in the frame the whole area goes.
#pragma once

#include "machine/function.h"

namespace lathe::machine {

struct SlotArea {
  u64 size = 0;  // Not rounded up to the alignment.
  u64 alignment = 1;
};

// Which way the area grows from the register that addresses it: up from a stack pointer, down from a frame pointer.
enum class Growth : u8 { up, down };

// Gives each local and spill slot that needs room its `base` and `offset`. The `taken` bytes next to the base are
// left alone, and count towards the area's size. The base must be aligned as the area is.
SlotArea lay_out_slots(Function& function, Reg base, Growth growth, u64 taken);

// For each of the source's slots, the slot whose room it may use: itself, or one that is no smaller and is never alive
// at the same time. Slots that `needs_room` rules out take no part. Empty if nothing can be shared.
IdVec<SlotId, SlotId> share_slots(const ir::Function& source, const IdVec<SlotId, bool>& needs_room);

}  // namespace lathe::machine
