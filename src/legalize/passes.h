// The legaliser's passes, in the order in which they run. Each rebuilds the function once.
//
// A pass may leave work for any pass, itself included: `legalize` surveys the function again after each, and runs
// the first that is still needed. All of them lower scalar operations as they build (see lowering.h), so a function
// seldom needs two.
#pragma once

#include "legalize/legality.h"

namespace lathe::legalize {

using Mode = ir::Builder::Mode;

// Replaces structs and arrays with their members, and returns through memory what does not fit in registers.
void split_aggregates(ir::Function& function, const Legality& legality, Mode mode);
// Leaves only the vector types and vector operations that the target has.
void legalize_vectors(ir::Function& function, const Legality& legality, Mode mode);
// Replaces the scalar operations that the target lacks, and changes no types.
void lower_operations(ir::Function& function, const Legality& legality, Mode mode);
// Holds each ppc_fp128 in two doubles.
void split_double_doubles(ir::Function& function, const Legality& legality, Mode mode);
// Holds each scalar of a type that the target lacks in one wider integer, or in several words.
void split_scalars(ir::Function& function, const Legality& legality, Mode mode);

}  // namespace lathe::legalize
