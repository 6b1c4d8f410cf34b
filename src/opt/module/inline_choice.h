// Decides which of a function's calls to inline.
#pragma once

#include "opt/module/passes.h"
#include "opt/module/summary.h"

namespace lathe::opt {

// The callee of each call and invoke that is to be inlined, and otherwise null. Empty if there are none.
IdVec<ir::Value, const Summary*> choose_inlining(const ir::Function& caller, const Program& program, InlineRound round);

}  // namespace lathe::opt
