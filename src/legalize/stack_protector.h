// Stack protectors: the `ssp`, `sspstrong` and `sspreq` attributes.
#pragma once

#include "ir/builder.h"

namespace lathe::legalize {

// Runs before the legaliser. Does nothing to a function that asks for no protector, or has nothing to protect.
void protect_stack(ir::Function& function, ir::Builder::Mode mode);

}  // namespace lathe::legalize
