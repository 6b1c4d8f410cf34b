// The optimiser's steps as the pipeline runs them. Each takes a simplified function and leaves one, so a pass that
// finds nothing to do costs only its search.
#pragma once

#include "driver/pipeline.h"
#include "opt/passes.h"

namespace lathe::driver {

inline void simplify(Unit& unit) { opt::simplify(unit.ir, nullptr, unit.rule_log); }

template <bool (*pass)(ir::Function&)>
void improve(Unit& unit) {
  if (pass(unit.ir)) simplify(unit);
}

// For a pass whose changes may open the way to more.
template <bool (*pass)(ir::Function&), u32 most_rounds>
void repeat(Unit& unit) {
  for (u32 round = 0; round < most_rounds && pass(unit.ir); ++round) simplify(unit);
}

void improve_memory(Unit& unit);
void unroll(Unit& unit);
// Legalises, and from -O1 simplifies what that made.
void legalize_and_simplify(Unit& unit);

}  // namespace lathe::driver
