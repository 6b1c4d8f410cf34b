// The module's lists of attributes, which functions and calls name by number.
#pragma once

#include "read/attributes.h"
#include "read/bitcode/type_list.h"

namespace lathe::read::bitcode {

// List 0 is empty. Either block may be missing. The lists and their strings are kept in `arena`.
Span<const AttributeList> read_attribute_lists(const Input& input, const Block& groups, const Block& lists,
                                               const TypeList& types, Arena& arena);

}  // namespace lathe::read::bitcode
