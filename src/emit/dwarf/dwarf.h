// Writes DWARF 4 or 5 from a module's debug metadata, in two steps.
//
// A worker boils each compiled function down to a FunctionRecord: its lines, its tree of scopes and where its
// variables are. Once the functions have been placed, one pass writes the sections.
#pragma once

#include "emit/object.h"

namespace lathe::emit::dwarf {

// Where the address of a variable comes from at run time.
struct Home {
  enum class Kind : u8 {
    nowhere,
    at_offset,  // It is the register plus the offset.
    stored,     // It is in memory there.
  };

  Kind kind = Kind::nowhere;
  u16 reg = 0;  // DWARF's number.
  i64 offset = 0;
};

// `homes` has an entry for each of the function's ir::Tables::variables. The record is made in `output`.
FunctionRecord* describe_function(const ir::Function& function, const Format& format, Span<const Row> rows,
                                  Position end, Span<const Home> homes, Arena& output);

// Follows `join`. Does nothing for a module without debug information.
void write_sections(Object& object, Span<const Fragment> fragments);

}  // namespace lathe::emit::dwarf
