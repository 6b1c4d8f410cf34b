// What the debug sections need to know about one compiled function.
#pragma once

#include "emit/data.h"
#include "ir/metadata.h"

namespace lathe::emit::dwarf {

using ir::MetadataId;

struct Line {
  Position position;
  u32 line;  // 0 for code that belongs to no line.
  u32 column;
  MetadataId file;
};

struct Range {
  Position start;
  Position end;
};

// A variable that has a place at run time.
struct Local {
  MetadataId variable;
  Span<const u8> location;  // A DWARF expression.
};

// The function, a block, or one inlined copy of either.
struct Scope {
  MetadataId entity;
  MetadataId inlined_at;
  u32 depth;
  Span<const Range> ranges;
  Span<const Local> locals;  // In order of id.
};

struct FunctionRecord {
  Span<const Line> lines;  // The first stands for the prologue, which may be empty.
  // Those that have code, each before its children. The first is the function's own, which covers all of it.
  Span<const Scope> scopes;
};

}  // namespace lathe::emit::dwarf
