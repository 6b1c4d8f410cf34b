// Takes loads and stores at addresses that a loop does not change out of it.
//
// A load moves to the preheader, with what computes its address, if nothing in the loop may write there and it cannot
// newly trap. Memory that an innermost loop touches only by loads and stores of one type becomes a variable, which is
// loaded before the loop and stored at its exits. No store is added where another thread could see it.

#include <algorithm>

#include "opt/duplicator.h"
#include "opt/loops/loop_edges.h"
#include "opt/memory/memory.h"
#include "opt/passes.h"
#include "opt/ssa_rewriter.h"

namespace lathe::opt {
namespace {

using namespace ir;
using analysis::Location;
using analysis::LoopId;
using Event = Memory::Event;

struct Placement {
  BlockId moved_to;
  LoopId invariant_in;
  Value next;           // Among those moved to the same block.
  VariableId variable;  // For an access that a variable replaces.
};

struct Promotion {
  Value store;
  Location location;
  BlockId preheader;
  Slice exits;  // In Planner::exits.
};

class Planner {
 public:
  Planner(const Function& function, const Memory& memory)
      : places(function.arena(), function.insts.size()),
        promotions(function.arena()),
        exits(function.arena()),
        function_(function),
        memory_(memory),
        edges_(function, memory.graph, memory.incoming),
        loops_(edges_.loops),
        events_(function.arena()),
        writers_(function.arena()),
        ways_out_(function.arena()) {
    constexpr u32 highest = 4;
    for (const LoopId loop : loops_.ids()) {
      const LoopEdges::Entry* preheader = edges_.preheader(loop);
      if (loops_[loop].height > highest || !preheader || !survey(loop, preheader->from)) continue;
      hoist_loads();
      if (loops_[loop].height == 1) promote();
    }
  }

  IdVec<Value, Placement> places;
  IdVec<VariableId, Promotion> promotions;
  Vec<u32> exits;  // Edges.
  bool has_changes = false;

 private:
  bool survey(LoopId loop, BlockId preheader) {
    constexpr u32 most_writers = 128;
    constexpr u32 most_ways_out = 64;
    loop_ = loop;
    preheader_ = preheader;
    events_.clear();
    writers_.clear();
    ways_out_.clear();
    first_stop_ = nullptr;
    for (const BlockId block : loops_.blocks(loop)) {
      for (const Event& event : memory_.events(block)) {
        events_.push_back(&event);
        if (!event.is_plain || event.op != Op::load) writers_.push_back(&event);
        if (!first_stop_ && analysis::may_stop(function_, function_[event.value])) first_stop_ = &event;
      }
      auto ends_trip = [&](BlockId to) { return to == loops_[loop].header || !loops_.contains(loop, to); };
      if (std::ranges::any_of(memory_.graph.successors(block), ends_trip)) ways_out_.push_back(block);
    }
    return writers_.size() <= most_writers && ways_out_.size() <= most_ways_out;
  }

  BlockId home(Value value) const {
    return places[value].moved_to ? places[value].moved_to : memory_.aliasing.home(value);
  }
  bool is_outside(Value value) const { return !home(value) || !loops_.contains(loop_, home(value)); }
  bool is_invariant(Value value) const { return places[value].invariant_in == loop_ || is_outside(value); }

  // Whether the access runs whenever the loop is entered.
  bool always_runs(Value access) const {
    const BlockId block = home(access);
    if (first_stop_) {
      const u32 stop = loops_.position(memory_.aliasing.home(first_stop_->value));
      if (stop < loops_.position(block) || (stop == loops_.position(block) && first_stop_->value < access))
        return false;
    }
    return std::ranges::all_of(ways_out_, [&](BlockId out) { return edges_.dominators.dominates(block, out); });
  }

  void hoist_loads() {
    for (const BlockId block : loops_.blocks(loop_)) {
      for (const Value value : function_.body(block)) {
        const Inst& inst = function_[value];
        if (!std::ranges::all_of(function_.operands(inst), [&](Value operand) { return is_invariant(operand); }))
          continue;
        if (inst.has(OpInfo::floating) && !inst.has(OpInfo::may_trap) && !function_.has_effect(inst)) {
          places[value].invariant_in = loop_;
        } else if (inst.op() == Op::load && inst.access().is_simple() && !places[value].variable && can_hoist(value)) {
          move(value);
        }
      }
    }
  }

  bool can_hoist(Value load) const {
    const Location location = memory_.aliasing.target(function_[load]);
    if (std::ranges::any_of(writers_, [&](const Event* writer) { return memory_.may_write(*writer, location); }))
      return false;
    return memory_.aliasing.is_readable(location) || always_runs(load);
  }

  void move(Value start) {
    Vec<Value> work(function_.arena(), 1, start);
    while (!work.empty()) {
      const Value value = work.pop_back();
      if (is_outside(value)) continue;
      places[value].moved_to = preheader_;
      work.append(function_.operands(value));
    }
    has_changes = true;
  }

  void promote() {
    constexpr u32 most_promotions = 6;
    constexpr u32 most_exits = 8;
    const u32 known = promotions.size();
    Slice own{exits.size(), 0};
    for (const BlockId block : ways_out_) {
      if (!has_plain_edges(function_, block)) return;
      for (u32 place = 0; place < function_.edges(block).size(); ++place)
        if (!loops_.contains(loop_, function_.edges(block)[place].target))
          exits.push_back(function_.blocks[block].edges.start + place);
    }
    own.count = exits.size() - own.start;
    if (own.count == 0 || own.count > most_exits) return;
    for (const Event* store : writers_) {
      if (promotions.size() == known + most_promotions) break;
      if (!can_promote(*store)) continue;
      move(function_[store->value][1]);
      const VariableId variable = promotions.add({store->value, store->location, preheader_, own});
      for (const Event* event : events_)
        if (event->is_plain && event->location.equals(store->location)) places[event->value].variable = variable;
    }
  }

  bool can_promote(const Event& store) const {
    if (!store.is_plain || store.op != Op::store || places[store.value].variable) return false;
    if (!is_invariant(function_[store.value][1])) return false;
    const analysis::Aliasing& aliasing = memory_.aliasing;
    const Location& location = store.location;
    const bool is_own = aliasing.is_slot(location.object) && aliasing.is_private(location.object);
    if (is_own ? !aliasing.is_readable(location) : first_stop_ || !always_runs(store.value)) return false;
    const Type type = function_.type(function_[store.value][0]);
    return std::ranges::all_of(events_, [&](const Event* event) {
      if (!event->is_plain || !event->location.equals(location))
        return !memory_.may_write(*event, location) && !memory_.may_read(*event, location);
      const Inst& inst = function_[event->value];
      const bool has_same_class =
          std::bit_cast<u16>(event->location.alias_class) == std::bit_cast<u16>(location.alias_class);
      return has_same_class && !inst.has_list() &&
             (inst.op() == Op::load ? inst.type() : function_.type(inst[0])) == type;
    });
  }

  const Function& function_;
  const Memory& memory_;
  const LoopEdges edges_;
  const analysis::Loops& loops_;
  // These describe the loop at hand.
  LoopId loop_;
  BlockId preheader_;
  Vec<const Event*> events_;
  Vec<const Event*> writers_;
  Vec<BlockId> ways_out_;  // The blocks that leave the loop or go round again.
  const Event* first_stop_ = nullptr;
};

class Hoister : public SsaRewriter<Hoister> {
 public:
  // The exits of loops with promotions have been split.
  Hoister(const Function& function, const FlowGraph& graph, const Dominators& dominators, Planner& plan)
      : SsaRewriter(function, graph, dominators), plan_(plan), blocks_(function.arena(), function.block_count()) {
    for (const Promotion& promotion : plan.promotions) declare(old.type(old[promotion.store][0]));
    for (const BlockId block : graph.order())
      for (const Value value : old.body(block)) note(value, block);
    for (const VariableId variable : plan.promotions.ids()) {
      const Promotion& promotion = plan.promotions[variable];
      include(blocks_[promotion.preheader].loads, variable);
      for (const u32 edge : plan.exits[promotion.exits]) {
        include(blocks_[old.edge_pool[edge].target].stores, variable);
        phis.note_read(variable, old.edge_pool[edge].target);
      }
      phis.note_write(variable, promotion.preheader);
    }
  }

  Value rewrite(Value value) {
    const Placement& place = plan_.places[value];
    if (!place.variable) return place.moved_to ? Value() : copy(value);
    if (old.op(value) == Op::load) return read(place.variable);
    write(place.variable, get(old[value][0]));
    return {};
  }

  void before_terminator(BlockId block) {
    const LocationId location = build.location;
    for (Value value = blocks_[block].first_moved; value; value = plan_.places[value].next) {
      build.location = old.locations[value];
      new_value[value] = copy(value);
    }
    for (const VariableId variable : blocks_[block].loads) {
      const Inst& store = old[plan_.promotions[variable].store];
      write(variable, build.load(old.type(store[0]), get(store[1]), store.access()));
    }
    for (const VariableId variable : blocks_[block].stores) {
      const Inst& store = old[plan_.promotions[variable].store];
      build.location = old.locations[plan_.promotions[variable].store];
      const Value value = read(variable);
      build.store(value, get(store[1]), store.access());
    }
    build.location = location;
  }

 private:
  struct Additions {
    Value first_moved;
    Value last_moved;
    IdRange<VariableId> loads;
    IdRange<VariableId> stores;
  };

  static void include(IdRange<VariableId>& range, VariableId variable) {
    range = {range.empty() ? variable.index : range.first, variable.index + 1};
  }

  void note(Value value, BlockId block) {
    const Placement& place = plan_.places[value];
    if (place.variable) {
      old.op(value) == Op::load ? phis.note_read(place.variable, block) : phis.note_write(place.variable, block);
    } else if (place.moved_to) {
      Additions& list = blocks_[place.moved_to];
      (list.last_moved ? plan_.places[list.last_moved].next : list.first_moved) = value;
      list.last_moved = value;
    }
  }

  Planner& plan_;
  IdVec<BlockId, Additions> blocks_;
};

}  // namespace

bool hoist_accesses(Function& function) {
  if (!may_have_loops(function)) return false;
  const Memory memory(function);
  Planner plan(function, memory);
  if (!plan.has_changes) return false;
  BlockId preheader;
  for (const Promotion& promotion : plan.promotions) {
    if (std::exchange(preheader, promotion.preheader) == promotion.preheader) continue;
    for (const u32 edge : plan.exits[promotion.exits]) split_edge(function, edge);
  }
  const FlowGraph graph(function);
  const Dominators dominators(graph);
  Hoister(function, graph, dominators, plan).run(function);
  return true;
}

}  // namespace lathe::opt
