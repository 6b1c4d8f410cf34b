// What branches and assumptions say about values, at the point that a walk down the dominator tree has reached.
//
// A fact is a comparison that holds in the blocks that one block dominates. It is listed under each value that it
// bears on, newest first, and a question reads only the first few of a list. Answers take in the known bits too, and
// hold for a value that is not poison.
#pragma once

#include "analysis/known_bits.h"
#include "ir/builder.h"
#include "ir/growing_dominators.h"

namespace lathe::analysis {

class Facts {
 public:
  // The point is the end of the builder's current block.
  Facts(ir::Builder& build, const ir::GrowingDominators& dominators, BitAnalysis& bits)
      : build_(build), function_(build.function()), dominators_(dominators), bits_(bits) {}

  void assume(ir::Value condition, bool holds) { assume(condition, holds, 0); }
  void assume(ir::Predicate predicate, ir::Value left, ir::Value right);

  bool has_any(ir::Value value) const { return value.index < first_.size() && first_[value] != 0; }
  KnownBits known_bits(ir::Value value) {
    return has_any(value) && !function_.type(value).is_float() ? refined_bits(value) : bits_[value];
  }
  // The constant that a fact equates the value with, or none.
  ir::Value equal_constant(ir::Value value) const;
  // The outcome of a comparison, if it is certain.
  std::optional<bool> decide(ir::Predicate predicate, ir::Value left, ir::Value right);
  bool is_nonzero(ir::Value value);

 private:
  class Range;

  struct Fact {
    ir::Predicate predicate;
    ir::Value left;  // The value under which it is listed, or that value combined with a constant.
    ir::Value right;
    ir::BlockId block;
    u32 next;
  };

  void assume(ir::Value condition, bool holds, u32 depth);
  void list(ir::Value subject, ir::Predicate predicate, ir::Value left, ir::Value right);
  template <typename Visit>
  void visit(ir::Value subject, Visit visit) const;
  bool is_in_force(const Fact& fact) const;
  KnownBits refined_bits(ir::Value value);
  Range range(ir::Value value, u32 depth);
  void narrow_by_operands(const ir::Inst& inst, Range& range, u32 depth);
  void narrow_by_facts(ir::Value value, Range& range);
  std::optional<bool> decide_by_relation(ir::Predicate predicate, ir::Value left, ir::Value right) const;
  std::optional<bool> decide_floats(ir::Predicate predicate, ir::Value left, ir::Value right) const;
  std::optional<bool> are_equal(ir::Value left, ir::Value right);

  ir::Builder& build_;
  const ir::Function& function_;
  const ir::GrowingDominators& dominators_;
  BitAnalysis& bits_;
  IdVec<ir::Value, u32> first_{function_.arena()};  // One more than the index of the newest fact, or 0.
  Vec<Fact> facts_{function_.arena()};
};

}  // namespace lathe::analysis
