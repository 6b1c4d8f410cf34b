// The list of targets, and the choice of one by a triple.
#pragma once

#include "machine/architecture.h"

namespace lathe::driver {

// The first serves a module that has no triple.
Span<const machine::Architecture* const> architectures();

// Either may be empty; `name` overrides the triple's own. Refuses, by name, what Lathe cannot write.
const machine::Architecture& find_architecture(std::string_view triple, std::string_view name);

// Lathe finds thread-local variables and the stack protector's guard as on Linux. Refuses a module that needs either
// on a system that keeps it elsewhere.
void check_runtime(std::string_view triple, const ir::Module& module);

}  // namespace lathe::driver
