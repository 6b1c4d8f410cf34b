// Gives the spilled values their stack slots.
//
// A phi shares its slot with its arguments wherever they are never live at once, so that a variable that stays in
// memory needs no copies. Groups whose lives do not overlap then share slots too, to keep the frame small.
#pragma once

#include "regalloc/liveness.h"

namespace lathe::regalloc {

// Needs the blocks' instructions as they were before allocation, in `order`.
void assign_spill_slots(Context& context, Liveness& liveness, Span<const BlockId> order);

}  // namespace lathe::regalloc
