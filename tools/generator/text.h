// Reading, splitting and writing the generator's text files.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/error.h"

namespace lathe::generator {

// One line of an input file, without its comment.
struct Line {
  std::string text;
  std::string place;  // file:line

  template <typename... Parts>
  [[noreturn]] void fail(const Parts&... parts) const {
    lathe::fail(place, ": error: ", parts...);
  }
};

// The lines that hold anything. A comment starts at a semicolon, and a final backslash joins a line to the next.
std::vector<Line> read_lines(const std::string& path);
std::string read_file(const std::string& path);
// Leaves a file that already has these contents alone, so that nothing is rebuilt for it.
void write_file(const std::string& path, std::string_view contents);

std::string_view trim(std::string_view text);
// The trimmed pieces between separators. A separator inside double quotes does not count.
std::vector<std::string> split(std::string_view text, char separator);
std::vector<std::string> words(std::string_view text);
std::string join(const std::vector<std::string>& pieces, std::string_view separator);

}  // namespace lathe::generator
