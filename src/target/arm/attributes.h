// What an object says about the processor and the conventions that its code needs.
#pragma once

#include "emit/object.h"
#include "target/arm/subtarget.h"

namespace lathe::arm {

// Adds .ARM.attributes or, to assembly, the directives. `whole` has the features of all the module's functions.
void add_build_attributes(emit::Object& object, const Subtarget& whole);

}  // namespace lathe::arm
