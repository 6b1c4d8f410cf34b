// One compiled function, as a worker hands it over: plain data that names everything by the function's own numbers.
//
// A fragment and all that it points to live in the worker's output arena, which outlasts the function's. An Object
// joins the fragments in module order, so the output does not depend on which thread made which.
#pragma once

#include "emit/data.h"
#include "ir/function.h"

namespace lathe::emit {

namespace dwarf {
struct FunctionRecord;
}

struct PoolConstant {
  Span<const u8> bytes;  // In the target's byte order.
  u32 alignment;
};

// A block whose address an initialiser holds.
struct LabelDefinition {
  ir::GlobalId global;
  Position position;
};

// The code from here up to the next row comes from one place in the source, or from none.
struct Row {
  Position position;
  ir::LocationId location;
};

// A jump table whose narrow, unsigned entries count instructions from `base`.
struct CompactTable {
  u32 entry_size = 0;  // Zero for a table of the usual form.
  Position base = 0;
};

struct Fragment {
  ir::GlobalId function;
  u8 align_log2 = 0;
  u8 symbol_flags = 0;  // The target's own bits of ELF's st_other.
  u8 mode = 0;          // In Machine::modes.
  Position end = 0;
  Chunk code;  // In assembly: its text after the function's label. See FileFormat::lists_references.
  Span<const std::string_view> externals;
  Span<const Slice> inline_data;       // The stretches of the code that are not instructions.
  Span<const PoolConstant> constants;  // One that has no bytes has been put among the code.
  // A position-independent table holds 32-bit offsets from its start, and any other holds addresses.
  Span<const Span<const Position>> jump_tables;
  Span<const CompactTable> compact_tables;  // Empty, or one for each jump table.
  Span<const LabelDefinition> labels;
  Chunk frame_description;  // The function's entry in .eh_frame, for which assembly has directives, or its traceback
                            // table.
  Chunk exception_table;
  u32 unwind_entry = 0;  // See make_index_entry.
  dwarf::FunctionRecord* debug = nullptr;
};

}  // namespace lathe::emit
