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
  // No instruction names these.
  position,         // A Position in the function's code.
  code,             // The start of the function's code, if its own symbol names a descriptor.
  exception_table,  // The function's own.
  indirect,         // A cell that holds the address of a global, which exception tables reach without a relocation.
  section,          // The start of a SectionId.
  numbered,         // A SymbolId.
  data_base,        // Machine::data_base.
};

struct Symbol {
  SymbolKind kind;
  u32 index;
};

// A field whose value is an address that is not known yet.
struct Fixup {
  u32 offset;  // Of the field, in the buffer that was written to.
  u32 type;    // An ELF relocation type of the target, or in data a Field.
  Symbol symbol;
  i64 addend;
};

enum class RelocationModel : u8 { static_, pic };
enum class CodeModel : u8 { small, kernel, medium, large };

}  // namespace lathe::emit
