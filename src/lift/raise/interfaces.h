// Each function's arguments and results, by liveness across the whole image.
//
// A function takes the registers that are live at its entry. It returns those that it changes and that are live after
// some call of it, and its likely results too if it may have other callers.
#pragma once

#include "lift/exact/function_lifter.h"
#include "lift/raise/routines.h"

namespace lathe::lift::raise {

// Follows `make_guesses`. It leaves each site with the arguments that its callee takes.
void find_interfaces(Routines& routines);

// For a node that calls or leaves.
Transfer transfer_of(const Routine& routine, NodeId id);
// For a node that has a site.
Prototype prototype_of_call(const Routines& routines, const Routine& routine, NodeId id);

}  // namespace lathe::lift::raise
