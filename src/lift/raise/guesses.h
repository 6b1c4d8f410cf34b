// Which registers probably carry something, where only one side of a call can be seen.
//
// A call of an unseen function is given every register that may hold a value; too many only makes it harder to read.
// A function with unseen callers returns r0 if that may hold a value, and r1 or floats where something speaks for it.
#pragma once

#include "lift/raise/routines.h"

namespace lathe::lift::raise {

// Sets each routine's `likely_results` and `relayed`, which of its params and results are singles, and the arguments of
// each site as if its callee took all that it is offered.
void make_guesses(Routines& routines);

}  // namespace lathe::lift::raise
