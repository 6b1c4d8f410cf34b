// The simplifications that the builder makes as it goes: constant folding, and identities that need no analysis.
#pragma once

#include "ir/builder.h"

namespace lathe::ir {

// Returns a value equal to `inst`, or none. It may put `inst` into canonical form: constants on the right.
Value fold(Builder& build, Inst& inst);

}  // namespace lathe::ir
