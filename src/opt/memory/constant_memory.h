// Reads the variables whose contents are known for good.
#pragma once

#include <optional>
#include <string_view>

#include "ir/builder.h"

namespace lathe::opt {

// What a simple load of `type` from `offset` bytes into the variable gives, as a leaf. None if that is not known.
ir::Value load_constant(ir::Builder& build, ir::Type type, ir::GlobalId variable, i64 offset);

// The characters from `offset` up to the first zero, if they are known.
std::optional<std::string_view> constant_string(const ir::Module& module, ir::GlobalId variable, i64 offset);

}  // namespace lathe::opt
