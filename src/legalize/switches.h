// Lowers switches.
#pragma once

#include "legalize/legality.h"

namespace lathe::legalize {

// Ends the current block with branches that do what the switch at the end of `old`'s `block` does. `value` and
// `edges` are the switch's, already rewritten.
void lower_switch(ir::Builder& build, const Legality& legality, const ir::Function& old, ir::BlockId block,
                  ir::Value value, Span<const ir::Edge> edges);

}  // namespace lathe::legalize
