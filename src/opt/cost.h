// How much code an instruction makes, for the passes that copy code.
#pragma once

#include "ir/function.h"

namespace lathe::opt {

inline constexpr u32 instruction_cost = 5;  // Of an ordinary one. Those that tend to merge with others cost less.

u32 cost_of(const ir::Function& function, const ir::Inst& inst);

}  // namespace lathe::opt
