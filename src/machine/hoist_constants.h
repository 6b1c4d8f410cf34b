// Keeps in registers around loops the constants that cannot be recipes, such as a load that needs a base register.
#pragma once

#include "machine/function.h"

namespace lathe::machine {

// Each of `constants` is the only result of an instruction that has no effect, touches no flags, and gives the same
// value wherever it runs. One that uses a register without a recipe stays where it is. Needs and leaves machine SSA.
void hoist_constants(Function& function, Span<const VReg> constants);

}  // namespace lathe::machine
