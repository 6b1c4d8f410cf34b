// Code placement, in the manner of Click's global code motion (1995), except that an instruction stays where it is
// unless moving pays.
//
// A forward sweep hoists what a loop does not change. A backward sweep sinks each instruction to the block that
// dominates its uses, if that runs less often, and finds the dead on the way. Then the function is rebuilt, if
// anything changed.

#include <algorithm>
#include <utility>

#include "analysis/frequencies.h"
#include "ir/rewriter.h"
#include "ir/uses.h"
#include "opt/passes.h"

namespace lathe::opt {
namespace {

using namespace ir;

struct Placement {
  BlockId block;         // None for a leaf, and in the end for the dead.
  BlockId users;         // The lowest block that dominates its uses so far.
  Value next;            // In its block's list.
  bool escapes = false;  // It is used after the loop that defines it.
  // It adds a constant on the way to a phi. If it waits until it is needed, it can take over its operand's register.
  bool is_step = false;
  bool is_on_edge = false;  // A step that only a back edge needs, taken once the loop is known to go on.
};

class Planner {
 public:
  explicit Planner(const Function& function)
      : places(function.arena(), function.insts.size()),
        first(function.arena(), function.block_count()),
        function_(function),
        graph_(function),
        dominators_(graph_),
        loops_(graph_, &dominators_),
        frequencies_(analysis::estimate_frequencies(graph_, loops_, function)),
        values_(function.arena()) {
    values_.reserve(function.insts.size());
    for (const BlockId block : graph_.order()) hoist_from(block);
    sink();
  }

  IdVec<Value, Placement> places;
  IdVec<BlockId, Value> first;  // Of each block's list, which has definitions before their uses.
  bool has_changes = false;
  bool has_hoisted = false;

 private:
  bool can_move(const Inst& inst) const { return inst.has(OpInfo::floating) && !function_.has_effect(inst); }

  // Selection makes these part of their users, so there is nothing to gain by computing them earlier.
  bool is_free(const Inst& inst) const {
    switch (inst.op()) {
      case Op::icmp:
      case Op::fcmp:
      case Op::trunc: return !inst.type().is_vector();
      case Op::ptr_add: return function_.op(inst[1]) == Op::constant;
      default: return false;
    }
  }

  void hoist_from(BlockId block) {
    for (const Value phi : function_.phis(block)) places[phi].block = block;
    const analysis::LoopId innermost = loops_.innermost(block);
    for (const Value value : function_.body(block)) {
      define(value, block);
      values_.push_back(value);
      const Inst& inst = function_[value];
      if (!can_move(inst)) continue;
      if (extends_distant_load(inst, block)) {
        move(value, places[inst[0]].block);
      } else if (innermost && !inst.has(OpInfo::may_trap) && !is_free(inst)) {
        hoist(value, innermost);
      }
    }
    define(function_.terminator(block), block);
  }

  void define(Value value, BlockId block) {
    places[value].block = block;
    if (function_.type(value) != types::results) return;
    while (++value.index < function_.insts.size() && function_.op(value) == Op::result) places[value].block = block;
  }

  void move(Value value, BlockId block) {
    places[value].block = block;
    has_changes = true;
  }

  bool extends_load(const Inst& inst) const {
    return (inst.op() == Op::zext || inst.op() == Op::sext) && function_.op(inst[0]) == Op::load;
  }

  // Next to the load the extension is free.
  bool extends_distant_load(const Inst& inst, BlockId block) {
    return extends_load(inst) && places[inst[0]].block != block && has_one_use(inst[0]);
  }

  void hoist(Value value, analysis::LoopId loop) {
    constexpr u32 most_levels = 8;
    constexpr float gain = 0.5F;
    for (u32 level = 0; loop && level < most_levels; loop = loops_[loop].parent, ++level) {
      const BlockId before = dominators_.parent(loops_[loop].header);
      for (const Value operand : function_.operands(value)) {
        const BlockId home = places[operand].block;
        if (home && (loops_.contains(loop, home) || (home == before && comes_from_terminator(operand)))) return;
      }
      if (frequencies_[before] < gain * frequencies_[places[value].block]) {
        move(value, before);
        has_hoisted = true;
      }
    }
  }

  // Then it comes too late for the rest of its block.
  bool comes_from_terminator(Value value) const {
    if (function_.op(value) == Op::result) value.index -= function_[value].payload() + 1;
    return function_[value].has(OpInfo::terminator);
  }

  void note_use(Value value, BlockId block) {
    BlockId& users = places[value].users;
    if (!users) users = block;
    const BlockId home = places[value].block;
    if (home && home != block && loops_.is_exit(home, block)) places[value].escapes = true;
    if (users == block || !home) return;
    // A long climb is not worth its time: the value then stays where it is.
    constexpr u32 longest_climb = 32;
    for (u32 steps = 0; !dominators_.dominates(users, block); ++steps)
      users = steps < longest_climb ? dominators_.parent(users) : home;
  }

  void sink() {
    for (const BlockId block : graph_.order()) {
      for (const Value operand : function_.operands(function_.terminator(block))) note_use(operand, block);
      for (const Edge& edge : function_.edges(block)) note_arguments(block, edge);
    }
    for (u32 i = values_.size(); i-- > 0;) {
      const Value value = values_[i];
      const Inst& inst = function_[value];
      Placement& place = places[value];
      if (!place.users && !function_.has_effect(inst) && inst.type() != types::results) {
        move(value, {});
        continue;
      }
      if (can_move(inst) && place.users != place.block && !extends_load(inst)) sink(value);
      for (const Value operand : function_.operands(inst)) note_use(operand, place.block);
      place.next = std::exchange(first[place.block], value);
    }
    for (const analysis::LoopId loop : loops_.ids())
      for (const BlockId from : graph_.predecessors(loops_[loop].header))
        if (loops_.contains(loop, from)) find_edge_steps(from, loops_[loop].header);
  }

  void note_arguments(BlockId block, const Edge& edge) {
    for (const Value argument : function_.arguments(edge)) {
      note_use(argument, block);
      const Inst& inst = function_[argument];
      const bool adds = inst.op() == Op::add || inst.op() == Op::ptr_add;
      if (adds && function_.op(inst[1]) == Op::constant && function_.op(inst[0]) != Op::load)
        places[argument].is_step = has_changes = true;
    }
  }

  // Before the branch, a step would be live beside the old value wherever the exit still needs that.
  void find_edge_steps(BlockId latch, BlockId header) {
    if (function_.op(function_.terminator(latch)) != Op::cond_br) return;
    for (const Edge& edge : function_.edges(latch)) {
      if (edge.target != header) continue;
      for (const Value step : function_.arguments(edge)) {
        Placement& place = places[step];
        place.is_on_edge |= place.is_step && place.block == latch && places[function_[step][0]].escapes &&
                            !places[function_[step][0]].is_step && has_one_use(step);
      }
    }
  }

  bool has_one_use(Value value) {
    if (uses_.empty()) uses_ = count_uses(function_);
    return uses_[value] == 1;
  }

  void sink(Value value) {
    constexpr u32 longest_climb = 8;
    constexpr float gain = 0.8F;
    const BlockId home = places[value].block;
    // A step is best taken last, however often that runs.
    const float limit = frequencies_[home] * (places[value].is_step ? 1.01F : gain);
    BlockId block = places[value].users;
    for (u32 steps = 0; block != home && steps < longest_climb; block = dominators_.parent(block), ++steps)
      if (loops_.contains(loops_.innermost(block), home) && frequencies_[block] < limit) return move(value, block);
  }

  const Function& function_;
  const FlowGraph graph_;
  const Dominators dominators_;
  const analysis::Loops loops_;
  const analysis::Frequencies frequencies_;
  Vec<Value> values_;                          // All but phis, terminators and leaves, in reverse post-order.
  IdVec<Value, u32> uses_{function_.arena()};  // Counted when first needed.
};

class Mover : public Rewriter<Mover> {
 public:
  // What was hoisted from several blocks may be equal, which the builder then sees.
  Mover(const Function& function, const Planner& plan)
      : Rewriter(function, plan.has_hoisted ? Builder::Mode::optimize : Builder::Mode::verbatim),
        plan_(plan),
        waiting_(function.arena()) {}

  void rewrite_block(BlockId block) {
    for (const Value phi : old.phis(block)) new_value[phi] = rewrite_phi(phi);
    if (const Value head = *old.body(block).begin(); old.op(head) == Op::landing_pad) emit(head);
    for (Value value = plan_.first[block]; value; value = plan_.places[value].next) {
      if (plan_.places[value].is_step && !plan_.places[old[value][0]].is_step) {
        waiting_.push_back(value);
        continue;
      }
      if (!waiting_.empty())
        for (const Value operand : old.operands(value))
          if (plan_.places[operand].is_step) emit(operand);
      emit(value);
    }
    bool has_edge_steps = false;
    for (const Value value : waiting_) {
      has_edge_steps |= plan_.places[value].is_on_edge;
      if (!plan_.places[value].is_on_edge) emit(value);
    }
    waiting_.clear();
    build.location = old.locations[old.terminator(block)];
    has_edge_steps ? branch_through_steps(block) : copy_terminator(block, old.terminator(block));
  }

 private:
  // Each edge that has steps gets a block for them.
  void branch_through_steps(BlockId block) {
    auto is_on_edge = [&](Value value) { return plan_.places[value].is_on_edge; };
    const Span<const Edge> edges = old.edges(block);
    Edge copies[2];
    for (const u32 i : {0, 1}) {
      const bool has_steps = std::ranges::any_of(old.arguments(edges[i]), is_on_edge);
      copies[i] = has_steps ? build.edge(build.new_block(), {}, edges[i].weight) : copy_edge(edges[i]);
    }
    build.cond_br(get(old[old.terminator(block)][0]), copies[0], copies[1]);
    for (const u32 i : {0, 1}) {
      if (copies[i].target == edges[i].target) continue;
      build.start_block(copies[i].target);
      for (const Value argument : old.arguments(edges[i]))
        if (is_on_edge(argument)) emit(argument);
      build.br(copy_edge(edges[i]));
    }
  }
  void emit(Value value) {
    if (new_value[value]) return;
    build.location = old.locations[value];
    new_value[value] = copy(value);
  }

  const Planner& plan_;
  Vec<Value> waiting_;
};

}  // namespace

void place_code(Function& function) {
  const Planner plan(function);
  if (plan.has_changes) Mover(function, plan).run(function);
}

}  // namespace lathe::opt
