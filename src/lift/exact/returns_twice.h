// Recognises `setjmp` and its like, in programs that may have no symbols.
#pragma once

#include <vector>

#include "lift/image/code_map.h"

namespace lathe::lift {

// For each function, whether control may come back to its return address after it has returned.
std::vector<u8> find_returns_twice(const Image& image, const CodeMap& map);

}  // namespace lathe::lift
