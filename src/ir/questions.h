// Answers Op::is_constant and Op::object_size.
#pragma once

#include "ir/builder.h"

namespace lathe::ir {

// Gives a constant. If the answer is not known yet it gives none, or at the last chance the cautious answer.
Value answer(Builder& build, const Inst& question, bool is_last_chance);

}  // namespace lathe::ir
