// How XCOFF's code and tables refer to a symbol.
#pragma once

#include "support/basics.h"

namespace lathe::emit::xcoff {

// The types of fixups, besides the Fields.
enum Reference : u8 {
  // In a branch, to a function's code.
  branch = 1,
  absolute_branch,
  // In a 16-bit field: the distance from the anchor to the cell that holds the symbol's address, or for a thread-local
  // variable its offset. The large code model takes it in two halves.
  cell,
  cell_upper,
  cell_lower,
  // The same for the cell that holds the handle of a thread-local variable's module.
  module_cell,
  module_cell_upper,
  module_cell_lower,
  // In doublewords, which only `join` makes.
  toc_distance,  // From the anchor to the symbol.
  general_dynamic,
  initial_exec,
  local_exec,
  module_handle,
};

}  // namespace lathe::emit::xcoff
