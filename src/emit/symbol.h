// How one function's code names an address, before the module's symbols and sections have been numbered.
#pragma once

#include "support/basics.h"

namespace lathe::emit {

enum class SymbolKind : u8 {
  global,      // An ir::GlobalId.
  external,    // A library routine: ir::Tables::externals.
  constant,    // An entry of the function's constant pool.
  jump_table,  // One of the function's jump tables.
  block,       // A machine block.
  label,       // A block whose address is taken: machine::Function::labels.
};

struct Symbol {
  SymbolKind kind;
  u32 index;
};

enum class RelocationModel : u8 { static_, pic };
enum class CodeModel : u8 { small, kernel, medium, large };

}  // namespace lathe::emit
