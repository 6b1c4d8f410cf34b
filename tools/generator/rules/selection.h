// Compiles rules whose results are machine instructions.
#pragma once

#include <string>
#include <string_view>

namespace lathe::generator::rules {

// Returns C++. A mistake in `text` throws an Error that has its line.
std::string compile_selection(std::string_view path, std::string_view text);

}  // namespace lathe::generator::rules
