// Merges loads and stores with their neighbours, once registers and offsets are known.
#pragma once

#include "machine/function.h"

namespace lathe::arm {

void merge_accesses(machine::Function& function, bool is_thumb);

}  // namespace lathe::arm
