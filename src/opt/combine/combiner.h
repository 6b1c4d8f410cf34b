// Rewrites instructions by rules as `simplify` copies them into a new function.
#pragma once

#include "opt/combine/rewriting.h"

namespace lathe::opt {

class Combiner final : analysis::BitAnalysis::PhiSource {
 public:
  // `build` optimises, and numbers values over `dominators`. `uses` counts the live uses of each value of `old`,
  // whose reachable blocks are in `order`. There is a restriction once the function is legal.
  Combiner(ir::Builder& build, const ir::GrowingDominators& dominators, const ir::Function& old,
           Span<const ir::BlockId> order, const IdVec<ir::Value, u32>& uses, const Restriction* restriction,
           RuleLog* log = nullptr);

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
  analysis::KnownBits phi_bits(ir::Value phi) override;

  ir::Builder& build_;
  const ir::Function& old_;
  const IdVec<ir::Value, u32>& old_uses_;
  analysis::PhiBits old_phis_;
  Vec<ir::Value> old_phi_;  // For each new phi, by its index, one that it stands for.
  analysis::BitAnalysis bits_;
  analysis::Facts facts_;
  rules::Rewriting rewriting_;
};

}  // namespace lathe::opt
