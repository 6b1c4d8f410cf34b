// Builds the readable IR of one function.
//
// It is lifted with its stack in slots (body_lifter.h). The optimiser then turns the slots into values and tidies up,
// but leaves all other accesses to memory as they are, for nothing tells which were volatile. Last, words that are
// addresses become pointers (pointers.h).
#pragma once

#include <optional>

#include "ir/printer.h"
#include "lift/raise/globals.h"

namespace lathe::lift::raise {

// None if it meets an obstacle after all, which it notes in the routine.
std::optional<ir::PrintedFunction> raise_body(Routines& routines, Routine& routine, Globals& globals, Arena& arena);

// The function that an unknown instruction calls with its address, if any does. It traps.
std::optional<ir::PrintedFunction> define_unknown_instruction(Globals& globals, Arena& arena);

}  // namespace lathe::lift::raise
