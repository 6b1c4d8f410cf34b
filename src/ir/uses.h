// Use counts, for the passes that need them.
#pragma once

#include "ir/function.h"

namespace lathe::ir {

// Operands and edge arguments count, those of dead instructions too.
IdVec<Value, u32> count_uses(const Function& function);

}  // namespace lathe::ir
