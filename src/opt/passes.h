// The optimising passes over the IR. Each needs valid SSA and leaves it.
#pragma once

#include "ir/function.h"
#include "opt/combine/rule_log.h"
#include "opt/restriction.h"
#include "opt/traits.h"

namespace lathe::opt {

// Combines instructions, numbers values, decides branches, joins blocks and drops dead code. It leaves each value
// after its operands. Once the function is legal, a restriction keeps it so.
void simplify(ir::Function& function, const Restriction* restriction = nullptr, RuleLog* log = nullptr);
// Follows `simplify`.
void drop_assumptions(ir::Function& function);

// These return whether they changed anything, and leave the tidying up to `simplify`.

// Turns stack slots, or pieces of them, into values.
bool promote_slots(ir::Function& function);
// Forwards copies, removes dead stores, and replaces loads whose value is known.
enum class Effort : u8 { quick, thorough };
bool optimize_memory(ir::Function& function, Effort effort);
// Finds the phis that are constant although they are on a cycle.
bool propagate_constants(ir::Function& function);
// Leads an edge past a branch that it settles.
bool thread_jumps(ir::Function& function);
// Turns short branches into selects.
bool convert_ifs(ir::Function& function);
// Gives loops preheaders, which the next three need, and tests at the bottom.
bool rotate_loops(ir::Function& function);
// Unrolls short loops whole.
bool unroll_loops(ir::Function& function);
// Takes invariant loads and stores out of loops.
bool hoist_accesses(ir::Function& function);
// Widens the counters that index memory.
bool widen_counters(ir::Function& function);

// The rest prepare for selection.

// Spares -O0 the reloading of vectors and references that it has just stored.
void forward_variables(ir::Function& function);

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
