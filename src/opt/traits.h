// What a target tells the optimising passes about its machine.
#pragma once

#include "support/basics.h"

namespace lathe::opt {

struct Traits {
  // How many instructions it takes to join two comparisons for one branch, beyond the comparisons themselves. At the
  // default, which suits a machine that must turn each into a number first, two branches always pay.
  u8 condition_logic = 5;
  // A `select` is no dearer than a branch round a move, so short branches are worth turning into selects.
  bool selects_cheaply = true;
  // It selects loop_start and loop_again. Nothing but calls, inline assembly and indirect jumps disturbs their count.
  bool counts_loops = false;
  // A scalar load or store can add to its pointer before the access, and keep the sum.
  bool steps_pointers = false;
  // With `steps_pointers`: it adds after the access instead.
  bool steps_after_access = false;
  // With `counts_loops`: a count of 0 stands for one past the largest. If not, no loop is counted that may run so
  // often.
  bool count_wraps = true;
};

}  // namespace lathe::opt
