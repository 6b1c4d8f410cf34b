// The optimising passes over the IR. Each needs valid SSA and leaves it.
#pragma once

#include "ir/function.h"
#include "opt/restriction.h"
#include "opt/traits.h"

namespace lathe::opt {

// Combines instructions, numbers values, decides branches, joins blocks and drops dead code. It leaves each value
// after its operands. Once the function is legal, a restriction keeps it so.
void simplify(ir::Function& function, const Restriction* restriction = nullptr);
// Follows `simplify`.
void drop_assumptions(ir::Function& function);

// These return whether they changed anything, and leave the tidying up to `simplify`.

// Turns stack slots, or pieces of them, into values.
bool promote_slots(ir::Function& function);

// The rest prepare for selection.

// Turns a branch on a constant into a jump.
void decide_branches(ir::Function& function);
// Gives a block that ends in a tail call its own return, and turns a branch on `a && b` or `a || b` into two where
// that pays.
void split_branches(ir::Function& function, const Traits& traits);
// Weighs the edges of the blocks for which the input gave no weights.
void predict_branches(ir::Function& function);
// Regroups the addresses in loops, for a machine that can shift an index left by so much in an addressing mode.
void reduce_strength(ir::Function& function, u32 largest_index_shift);
// Moves floating instructions out of loops and into colder blocks, and drops the dead.
void place_code(ir::Function& function);
// Lets the machine count loops and step their pointers, as far as it can. It is the last pass.
void shape_loops(ir::Function& function, const Traits& traits);

}  // namespace lathe::opt
