// Finds the functions and labels that no direct branch leads to.
#pragma once

#include "lift/image/explorer.h"

namespace lathe::lift {

// Tries the gaps between what has been reached, in order of address. A word that looks like a pointer is only a hint:
// it may be chance, and then it leads into the middle of a function, which by then has been found from its start.
void sweep_gaps(CodeGraph& graph, Explorer& explorer);
// Afterwards, makes entries of the hints and tail calls that lead to code which another function reached first.
void split_functions(CodeGraph& graph, Explorer& explorer);

}  // namespace lathe::lift
