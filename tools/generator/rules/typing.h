// Works out the type of each part of a combining rule's result.
//
// A type is given as a name of the pattern or `self`, for that value's type; or as a type such as `i1`, for lanes of
// it in the shape of `self`. After `~` it stands for the integer of the same width.
#pragma once

#include "syntax.h"

namespace lathe::generator::rules {

// Leaves each term of the result with one entry in `types`: the type that its place calls for.
void infer_types(Rule& rule);

bool binds(const Term& pattern, std::string_view name);

}  // namespace lathe::generator::rules
