// Checks a function's structure, its types, and that each definition dominates its uses.
#pragma once

#include "ir/function.h"

namespace lathe::ir {

// Holds at every stage before selection. Throws an Error, which starts "invalid IR" and shows the instruction at fault.
void verify(const Function& function);

}  // namespace lathe::ir
