// Estimates how often each block runs, from the probabilities of the edges.
#pragma once

#include "analysis/loops.h"
#include "machine/function.h"

namespace lathe::machine {

void estimate_frequencies(Function& function, const analysis::Loops& loops);

}  // namespace lathe::machine
