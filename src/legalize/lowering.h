// Replaces the scalar operations that a target lacks, as they are built.
//
// A Lowering filters its Builder: whatever is added and is not legal becomes simpler operations, a loop or a library
// call. Those pass through the filter in turn, so one rebuild reaches the bottom. It may end the current block and
// start another.
//
// On a type that the target lacks it leaves the operations that `split_scalars` knows. Vectors it leaves alone.
#pragma once

#include "legalize/legality.h"

namespace lathe::legalize {

class Lowering final : public ir::Builder::Filter {
 public:
  Lowering(ir::Builder& build, const Legality& legality) : build_(build), legality_(legality) { build.filter = this; }

  bool accepts(const ir::Inst& inst) const override;
  ir::Value replace(const ir::Inst& inst) override;

 private:
  ir::Builder& build_;
  const Legality& legality_;
};

}  // namespace lathe::legalize
