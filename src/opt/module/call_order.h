// Orders functions so that each follows those that it names, as far as cycles allow.
#pragma once

#include <vector>

#include "opt/module/summary.h"

namespace lathe::opt {

struct OrderedFunction {
  ir::GlobalId id;
  bool is_recursive;  // It is on a cycle.
};

// `summaries` are by GlobalId. Only functions that have a body are listed.
std::vector<OrderedFunction> order_callees_first(const ir::Module& module, Span<const Summary> summaries);

}  // namespace lathe::opt
