// Finds the function that the user means.
#pragma once

#include <string>

#include "ir/module.h"

namespace lathe::explain {

// The name as C++ spells it, or else as it is.
std::string demangled(std::string_view symbol);

// `name` is a symbol, or a C++ name with or without its parameters. If it is empty, the module must define only one
// function. Throws an Error that lists the candidates.
ir::GlobalId choose_function(const ir::Module& module, std::string_view name);

}  // namespace lathe::explain
