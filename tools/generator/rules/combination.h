// Compiles the combiner's rules, whose results are IR. A mistake in `text` throws an Error that has its line.
#pragma once

#include <string>
#include <string_view>

namespace lathe::generator::rules {

// Returns a C++ source file.
std::string compile_combination(std::string_view path, std::string_view text);
// Returns the same rules as JSON, with the type of each part of a result, so that the prover needs no parser.
std::string describe_combination(std::string_view path, std::string_view text);

}  // namespace lathe::generator::rules
