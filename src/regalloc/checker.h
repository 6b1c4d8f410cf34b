// Proves an allocation right: on every path, each use reads the value that it named before.
#pragma once

#include "regalloc/context.h"

namespace lathe::regalloc {

class Checker {
 public:
  // Made before allocation, to note the constraints. If it is not enabled it does nothing.
  Checker(const Function& function, bool is_enabled);

  // Needs the phis and edge arguments still in place. Throws an internal error at the first fault.
  void run() const;

 private:
  void check_constraints(const Inst& inst) const;

  const Function& function_;
  Vec<Operand> original_;
  bool is_enabled_;
};

}  // namespace lathe::regalloc
