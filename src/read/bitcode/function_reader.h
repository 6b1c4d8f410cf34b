// Reads one function's body from bitcode.
#pragma once

#include "read/bitcode/module_reader.h"

namespace lathe::read::bitcode {

void read_function_body(const ModuleTables& tables, ir::Function& function, u32 level);

}  // namespace lathe::read::bitcode
