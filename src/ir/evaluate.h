// What an operation gives for constant operands of up to 128 bits.
#pragma once

#include <optional>

#include "ir/function.h"

namespace lathe::ir {

// The bits of one lane, zero-extended.
__extension__ using LaneBits = unsigned __int128;

// One lane of `inst`, whose first operand has lanes of type `from`. Gives nothing for an operation that it does not
// know, or that would trap. Bits above the result's width may be set.
std::optional<LaneBits> evaluate(const Inst& inst, Type from, const LaneBits (&operands)[3]);

// The parts of it for operations that take or give floats.
std::optional<LaneBits> evaluate_float(const Inst& inst, Type from, const LaneBits (&operands)[3]);

}  // namespace lathe::ir
