// Finds narrow operations that the IR can only spell in wider lanes.
#pragma once

#include <optional>

#include "ir/function.h"

namespace lathe::legalize {

// What a `trunc` of a vector comes to. Its operands are narrow vectors, or wide constants that are to be truncated.
// For pack_signed and pack_unsigned the one operand is wide, and is to be clamped and truncated.
struct NarrowOperation {
  ir::Op op;
  ir::Value a;
  ir::Value b;
};

std::optional<NarrowOperation> match_narrow_operation(const ir::Function& function, const ir::Inst& trunc);

}  // namespace lathe::legalize
