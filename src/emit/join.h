// Joins a module's compiled functions and its variables into the sections and symbols of an Object.
#pragma once

#include "emit/object.h"

namespace lathe::emit {

// The emitted aliases and ifuncs, each after any that it stands for.
Vec<ir::GlobalId> aliases_in_order(const ir::Module& module, Arena& arena);

// The fragments are those of all the emitted functions, in module order.
void join(Object& object, Span<const Fragment> fragments);

}  // namespace lathe::emit
