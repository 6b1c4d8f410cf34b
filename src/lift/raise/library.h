// The prototypes of the C library and the compiler's helpers, which a binary that calls them does not state.
#pragma once

#include <optional>
#include <string_view>

#include "lift/raise/prototype.h"

namespace lathe::lift::raise {

struct LibraryFunction {
  enum class Format : u8 { none, print, scan };  // Of the last fixed argument.

  // The prototype of a call with this format string, unless the string has something unusual in it.
  std::optional<Prototype> with_format(std::string_view text) const;

  Prototype prototype;
  Format format = Format::none;
  RegSet changes = call_clobbers;
  std::optional<Reg> copied_size;  // It fills so many bytes at r0, as a caller may have it do for an argument.
};

std::optional<LibraryFunction> find_library_function(std::string_view name, bool has_hard_float);

}  // namespace lathe::lift::raise
