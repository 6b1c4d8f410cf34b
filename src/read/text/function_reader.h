// Reads one function's body from text.
#pragma once

#include "read/text/parser.h"

namespace lathe::read::text {

void read_function_body(const ModuleTables& tables, ir::Function& function, u32 level);

}  // namespace lathe::read::text
