// The passes that look beyond one function. Each needs valid SSA and leaves it.
#pragma once

#include "ir/function.h"

namespace lathe::opt {

class Program;

// Writes what is known of each callee into its calls, folds those to the C library, and answers Op::is_constant and
// Op::object_size where it can. True if the function is now worth simplifying.
bool resolve_calls(ir::Function& function, const Program& program, bool is_last_chance);

struct InlineRound {
  u32 number;        // From 0. Later rounds are for the calls that the earlier ones brought in or made direct.
  bool only_forced;  // Only `alwaysinline`.
};
// True if it inlined anything.
bool inline_calls(ir::Function& function, const Program& program, InlineRound round);

// Turns a function's tail calls to itself into a loop.
void loop_tail_recursion(ir::Function& function);
// Allows those calls to be tail calls that cannot touch the function's frame.
void mark_tail_calls(ir::Function& function);

}  // namespace lathe::opt
