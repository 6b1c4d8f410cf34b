// Puts literals among a function's code, within reach of the instructions that load them.
#pragma once

#include "machine/function.h"

namespace lathe::machine {

// What placing islands needs to know about an instruction, or about a word of data.
struct Footprint {
  u32 largest_size = 0;
  // If it loads a literal, its block operand names one that is not in the function's order. The literal may start this
  // far after the instruction does, and within the second distance the instruction is shorter.
  u32 reach = 0;
  u32 short_reach = 0;
  bool follows_closely = false;  // Nothing may come between it and the instruction before.
  bool falls_through = true;
};

using FootprintOf = Footprint (*)(const Function& function, const Inst& inst);

// Adds each literal's block to the order, after all its loads. It is copied if they are too far apart to share it.
// The blocks are aligned as they say.
void place_islands(Function& function, FootprintOf footprint_of);

}  // namespace lathe::machine
