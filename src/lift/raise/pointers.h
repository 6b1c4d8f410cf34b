// Finds which words are pointers, and types them so: a sum becomes a `getelementptr`, and most casts go.
#pragma once

#include <vector>

#include "lift/raise/globals.h"

namespace lathe::lift::raise {

// It is the last pass, and also gives each address its name. Unless the signature is final, parameters and the result
// may become pointers, and so may those of each call that `is_guessed`.
void type_pointers(ir::Function& function, Globals& globals, const std::vector<bool>& is_guessed,
                   bool is_signature_final);

}  // namespace lathe::lift::raise
