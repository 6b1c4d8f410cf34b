// The counters of a loop, and how often it runs.
#pragma once

#include <optional>

#include "analysis/loops.h"
#include "ir/function.h"

namespace lathe::analysis {

// A phi of a loop's header, to which each iteration adds the same amount.
struct Induction {
  ir::Value phi;
  ir::Value start;
  ir::Value next;  // An add or a ptr_add.
  ir::Value step;
};

// A test that every iteration makes exactly once, and that holds for a number of them which is known on entry. The
// loop goes on while `counter predicate bound`. It may leave earlier by another exit.
struct CountedExit {
  ir::BlockId block;
  u32 staying_edge;
  Induction counter;
  bool tests_next;          // Rather than the phi.
  ir::Predicate predicate;  // `ne`, or a strict one that the counter moves against.
  ir::Value bound;
  bool is_downward;
  u32 step_log2;     // Of its size.
  bool cannot_wrap;  // The input promises that the counter does not run round its type.
};

// An innermost loop that has one edge in and one back, each from a plain branch.
class SimpleLoop {
 public:
  // `owners` has an entry for each value, and serves all of a function's loops. The loop enters its own values.
  static std::optional<SimpleLoop> find(const ir::Function& function, const ir::FlowGraph& graph, const Loops& loops,
                                        LoopId id, IdVec<ir::Value, LoopId>& owners);

  bool defines(ir::Value value) const { return owners_[value] == id_; }
  // Also true of a truncation or a constant offset that was left in the loop, but whose operands are outside it.
  bool is_invariant(ir::Value value) const;
  std::optional<Induction> induction(ir::Value phi) const;
  std::optional<CountedExit> counted_exit() const;
  Span<const ir::BlockId> blocks() const { return loops_.blocks(id_); }

  ir::BlockId header;
  ir::BlockId entry;  // Outside the loop.
  ir::BlockId latch;

 private:
  SimpleLoop(const ir::Function& function, const ir::FlowGraph& graph, const Loops& loops, LoopId id,
             const IdVec<ir::Value, LoopId>& owners)
      : header(loops[id].header), function_(function), graph_(graph), loops_(loops), id_(id), owners_(owners) {}

  ir::Value argument(ir::BlockId from, ir::Value phi) const;
  std::optional<CountedExit> exit_from(ir::BlockId block) const;
  std::optional<Induction> counter_of(ir::Value tested) const;
  bool is_sure_to_fail(const CountedExit& exit) const;
  bool has_one_exit() const;

  const ir::Function& function_;
  const ir::FlowGraph& graph_;
  const Loops& loops_;
  LoopId id_;
  const IdVec<ir::Value, LoopId>& owners_;
};

}  // namespace lathe::analysis
