// How much code a function's body would add at one of its calls.
#pragma once

#include "ir/builder.h"
#include "opt/cost.h"

namespace lathe::opt {

// Walks callees as if they had been inlined: what the arguments make constant or unreachable is free, and so is an
// access to one of the caller's stack slots, unless it does with the slot what would keep that out of registers.
class CostEstimator {
 public:
  explicit CostEstimator(const ir::Function& caller);

  // Whether `callee`, which is compact, would cost at most `budget` with these arguments of the caller's.
  bool fits(const ir::Function& callee, Span<const ir::Value> arguments, u32 budget);

 private:
  // One for each argument that points into a slot.
  struct Slot {
    u32 savings = 0;
    bool stays_in_memory = false;
  };

  ir::Value known_argument(ir::Value argument);
  Slot* slot_of(ir::Value value);
  u32 lose_slots(Span<const ir::Value> operands);
  ir::Value known(ir::Value value);
  u32 visit(ir::Value value);
  ir::Value evaluate(ir::Inst inst);
  u32 visit_terminator(ir::BlockId block);
  void follow(const ir::Edge& edge);

  const ir::Function& caller_;
  const ir::Function* callee_ = nullptr;
  ir::Function constants_;  // Holds the values that are known.
  ir::Builder build_;
  Vec<Slot> slots_;
  IdVec<ir::Value, ir::Value> known_;
  IdVec<ir::BlockId, bool> is_reached_;
  IdVec<ir::BlockId, bool> starts_cycle_;
};

}  // namespace lathe::opt
