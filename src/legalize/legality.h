// What a target tells the legaliser: the types and operations that it has, for one set of CPU features.
#pragma once

#include "ir/builder.h"

namespace lathe::legalize {

class Legality {
 public:
  virtual ~Legality() = default;

  // Whether values of a scalar or vector type live in one register.
  virtual bool has_type(ir::Type type) const = 0;
  // Whether selection handles an instruction, all of whose types the target has.
  virtual bool has_operation(const ir::Function& function, const ir::Inst& inst) const = 0;
  // Whether these results come back in registers. If not, the caller passes a pointer to room for them.
  virtual bool can_return(const ir::Signature& signature) const = 0;
};

// Leaves only types and operations that the target has: no aggregates, switch_br, resume or math.
void legalize(ir::Function& function, const Legality& legality, ir::Builder::Mode mode);

}  // namespace lathe::legalize
