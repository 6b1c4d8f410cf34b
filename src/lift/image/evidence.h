// What an image's tables say of its code, before any of it is decoded.
#pragma once

#include <string_view>
#include <vector>

#include "lift/image/code_graph.h"

namespace lathe::lift {

// Marks the data that `$d` symbols name, and adds the hints from relocations, labels and words in data.
void gather_hints(CodeGraph& graph);
// Adds the hints from .ARM.exidx, and the call sites that have landing pads.
void read_unwind_tables(CodeGraph& graph);

struct PltEntry {
  CodeAddress entry;
  const Relocation* slot;
};
// With the stubs by which Thumb enters them.
std::vector<PltEntry> find_plt_entries(const Image& image);

// Whether the C or C++ library's function of this name never returns.
bool is_known_not_to_return(std::string_view name);

}  // namespace lathe::lift
