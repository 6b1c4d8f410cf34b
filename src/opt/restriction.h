// What keeps the optimiser from undoing the legaliser's work.
#pragma once

#include "ir/function.h"

namespace lathe::opt {

class Restriction {
 public:
  // Whether the target has the instruction's types and its operation. Its operands are values of `function`.
  virtual bool allows(const ir::Function& function, const ir::Inst& inst) const = 0;

 protected:
  ~Restriction() = default;
};

}  // namespace lathe::opt
