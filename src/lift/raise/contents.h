// Gives a variable its initial bytes, and a type by which they read well: text as strings, addresses as pointers, and
// the rest as words.
#pragma once

#include <string_view>
#include <vector>

#include "ir/module.h"
#include "lift/image/image.h"

namespace lathe::lift::raise {

// A private constant, with a zero after the text.
void define_string(ir::Module& module, ir::GlobalId id, std::string_view text);

// The variable has its size already, and zeros follow the `stored` part. A member starts at each of the `cuts`.
void define_contents(ir::Module& module, ir::GlobalId id, const Image& image, Range stored, std::vector<u32> cuts,
                     Span<const ir::Initializer::Address> pointers);

}  // namespace lathe::lift::raise
