// Repetition in the generator's input: `list`, `for` and `template`. See docs/instruction-tables.md.
#pragma once

#include "text.h"

namespace lathe::generator {

// Returns the lines with every loop unrolled and every use of a template replaced by its body.
std::vector<Line> expand(const std::vector<Line>& lines);

}  // namespace lathe::generator
