// Reads the targets of a computed jump, once a Tracker has said how its address is made.
//
// A table ends where its index's bound says, or sooner at the first entry that cannot be one: a table among the code
// never runs into one of its own targets, and a table elsewhere holds only labels of the function that uses it.
#pragma once

#include "lift/image/code_graph.h"

namespace lathe::lift {

// Gives no targets if it is not a table of labels. Marks a table among the code as a literal.
Dispatch read_dispatch(CodeGraph& graph, const arm::Decoded& jump, const Tracked& value, bool has_frame);

// For Thumb-1, GCC calls `__gnu_thumb1_case_uqi` or its like, with the index in r0 and the table after the call. If
// this is such a call, gives where it goes.
std::optional<Tracked> helper_destination(const CodeGraph& graph, const arm::Decoded& call, const Tracker& tracker);

// Whether bit 0 of the address chooses the mode. Otherwise it stays Thumb.
bool interworks(const arm::Decoded& jump);

}  // namespace lathe::lift
