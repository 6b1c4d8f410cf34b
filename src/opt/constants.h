// Runs instructions on small integers, for passes that ask what one would give.
#pragma once

#include <optional>

#include "ir/function.h"

namespace lathe::opt {

// Whether it is an operation on integers of up to 64 bits, with its operands in place.
bool is_small_arithmetic(const ir::Function& function, const ir::Inst& inst);
// The instruction must be one of those. Nothing if it has no defined result.
std::optional<u64> result_of(const ir::Function& function, const ir::Inst& inst, const u64 (&operands)[3]);
// Compares the low `bits` bits.
bool holds(ir::Predicate predicate, u32 bits, u64 a, u64 b);

}  // namespace lathe::opt
