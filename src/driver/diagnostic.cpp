#include "driver/diagnostic.h"

#include <algorithm>

namespace lathe::driver {
namespace {

// The line, or of a long one the part around the column, and under it a caret.
std::string point_at(std::string_view line, size_t column) {
  constexpr size_t context = 100;
  const size_t offset = std::min(std::max<size_t>(column, 1) - 1, line.size());
  const size_t start = offset > context ? offset - context : 0;
  const size_t end = std::min(line.size(), offset + context);
  std::string shown = start > 0 ? "..." : "";
  std::string indent(shown.size(), ' ');
  for (size_t i = start; i < end; ++i) {
    const u8 byte = line[i];
    const bool continues_character = (byte & 0xc0) == 0x80;  // In UTF-8.
    shown += (byte < ' ' && byte != '\t') || byte == 0x7f ? '?' : line[i];
    if (i < offset && !continues_character) indent += byte == '\t' ? '\t' : ' ';
  }
  return concat(shown, end < line.size() ? "..." : "", '\n', indent, "^\n");
}

}  // namespace

std::string describe(const Error& error, std::string_view where) {
  if (error.line != 0)
    return concat(where, ':', error.line, ':', error.column, ": error: ", error.message, '\n',
                  point_at(error.source_line, error.column));
  const std::string function = error.function.empty() ? "" : concat("in function '", error.function, "': ");
  return concat(where, ": error: ", function, error.message, '\n');
}

}  // namespace lathe::driver
