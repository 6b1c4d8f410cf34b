// Turns the text of a number into a constant. Each function gives nothing if the text does not suit the type.
#pragma once

#include <optional>
#include <string_view>

#include "read/constant.h"

namespace lathe::read::text {

// Decimal, or hexadecimal after `u0x` or `s0x`. As in LLVM, a number that is too wide is truncated.
std::optional<Constant> integer_constant(std::string_view text, Type type, Arena& arena);
// Decimal, or one of LLVM's hexadecimal forms. The type must hold the value exactly.
std::optional<Constant> float_constant(std::string_view text, Type type, Arena& arena);

}  // namespace lathe::read::text
