// The list of targets, and the choice of one by a triple.
#pragma once

#include "machine/architecture.h"

namespace lathe::driver {

// The first serves a module that has no triple.
Span<const machine::Architecture* const> architectures();

// Either may be empty; `name` overrides the triple's own. Refuses, by name, what Lathe cannot write.
const machine::Architecture& find_architecture(std::string_view triple, std::string_view name);

}  // namespace lathe::driver
