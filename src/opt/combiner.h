// Rewrites instructions by rules as `simplify` copies them into a new function.
#pragma once

#include "ir/builder.h"
#include "ir/growing_dominators.h"
#include "opt/restriction.h"

namespace lathe::opt {

class Combiner {
 public:
  // `build` optimises, and numbers values over `dominators`. `uses` counts the live uses of each value of `old`,
  // whose reachable blocks are in `order`. There is a restriction once the function is legal.
  Combiner(ir::Builder& build, const ir::GrowingDominators& dominators, const ir::Function& old,
           Span<const ir::BlockId> order, const IdVec<ir::Value, u32>& uses, const Restriction* restriction);

  // Returns a value that may stand for `origin`, a floating instruction of the old function. `inst` is its copy, with
  // new operands, and has not been added yet.
  ir::Value add(ir::Inst inst, ir::Value origin);
  // Says that a new value stands for an old one, whatever made it. Several old values may share a new one.
  void stands_for(ir::Value value, ir::Value origin);

  // These two hold from here on, in the blocks that the current one dominates.
  void assume(ir::Value condition, bool holds);
  void assume_equal(ir::Value value, ir::Value constant);
  // A constant if what is known in the current block settles a branch's or a switch's operand, and else the operand.
  ir::Value decide(ir::Value value);

 private:
  ir::Builder& build_;
};

}  // namespace lathe::opt
