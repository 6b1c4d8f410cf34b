// Runs an instruction on integer constants, for passes that ask what it would give.
#pragma once

#include <optional>

#include "ir/builder.h"

namespace lathe::opt {

class Evaluator {
 public:
  explicit Evaluator(const ir::Function& function) : function_(function), scratch_(function.empty_copy()) {}

  // Whether it is an operation on integers of up to 64 bits, with its operands in place.
  bool understands(const ir::Inst& inst) const;
  // The instruction must be understood. Nothing if it has no defined result.
  std::optional<u64> evaluate(ir::Inst inst, Span<const u64> operands);
  bool holds(ir::Predicate predicate, u32 bits, u64 a, u64 b);

 private:
  const ir::Function& function_;
  ir::Function scratch_;
  ir::Builder build_{scratch_, ir::Builder::Mode::verbatim};
};

}  // namespace lathe::opt
