// The walk that does most of the optimising: one rebuild in reverse post-order.
//
// Each instruction goes through the combiner's rules and is numbered over the dominator tree. Branches are decided as
// they are met, so a block is built only if a live edge reaches it, and its dominator is found from those edges alone.
// A phi whose live arguments agree is never made, and a block that only one jump reaches joins the block before it.
// What is dead at the start is not copied, and what the rules leave unused is erased at the end.

#include <algorithm>
#include <utility>

#include "ir/dominators.h"
#include "ir/rewriter.h"
#include "opt/bypass_blocks.h"
#include "opt/combine/combiner.h"
#include "opt/dead_code.h"
#include "opt/memory/constant_memory.h"
#include "opt/passes.h"

namespace lathe::opt {
namespace {

using namespace ir;

class Simplifier : public Rewriter<Simplifier> {
 public:
  Simplifier(const Function& function, const FlowGraph& graph, const IncomingEdges& incoming,
             const IdVec<Value, u32>& uses, const Restriction* restriction, RuleLog* log)
      : Rewriter(function, Builder::Mode::optimize),
        graph_(graph),
        incoming_(incoming),
        uses_(uses),
        is_legal_(restriction),
        dominators_(function.arena(), function.block_count()),
        combiner_(build, dominators_, function, graph.order(), uses, restriction, log),
        blocks_(function.arena(), function.block_count()) {
    build.dominators = &dominators_;
    for (const Label& label : old.labels)
      if (label.block) blocks_[label.block].is_labelled = true;
    if (graph.has_cycle()) find_side_entries();
  }

  bool is_reducible() const { return is_reducible_; }

  void run(Function& function) {
    for (const BlockId block : graph_.order())
      if (enter(block)) copy_block(block);
    finish_jump();
    // The blocks stay in the order of the walk, since other passes add theirs at the end.
    Vec<BlockId> order(old.arena());
    order.append(fresh.order);
    finish(function);
    function.order = std::move(order);
  }

 private:
  // A live edge to a block that is not built yet. It has one argument for each live phi.
  struct Arrival {
    const Arrival* next;
    BlockId from;
    u32 arguments;
    Value tested;   // What the branch tested, if taking this edge tells its value.
    Value outcome;  // For a switch, that value.
    bool holds;     // For a condition.
  };

  struct BlockState {
    const Arrival* arrivals = nullptr;
    BlockId built_in;  // None until the walk has reached it, and for the dead.
    // In an irreducible cycle an edge that the walk has yet to meet may be all that reaches a block. Such a block is
    // built whenever its old dominator is.
    BlockId old_dominator;
    bool is_labelled = false;
    bool reaches_end = false;
  };

  bool retreats(BlockId from, BlockId to) const { return graph_.position(from) >= graph_.position(to); }
  bool starts_cycle(BlockId block) const { return retreats(graph_.predecessors(block).back(), block); }

  void find_side_entries() {
    const Dominators old_dominators(graph_);
    for (const BlockId block : graph_.order()) {
      for (const BlockId to : graph_.successors(block)) {
        if (!retreats(block, to) || old_dominators.dominates(to, block)) continue;
        blocks_[to].old_dominator = old_dominators.parent(to);
        is_reducible_ = false;
      }
    }
  }

  // Starts the block and settles its phis, unless it is dead.
  bool enter(BlockId block) {
    const BlockState& state = blocks_[block];
    const Arrival* first = state.arrivals;
    if (block == old.entry()) {
      start(block, {});
    } else if (state.old_dominator) {
      if (!blocks_[state.old_dominator].reaches_end) return false;
      start(block, blocks_[state.old_dominator].built_in);
    } else if (!first) {
      return false;
    } else if (first->next || jump_.target != block || state.is_labelled || starts_cycle(block)) {
      BlockId parent = first->from;
      for (const Arrival* other = first->next; other; other = other->next)
        parent = dominators_.common(parent, other->from);
      start(block, parent);
    }
    jump_ = {};
    blocks_[block].built_in = build.current_block();
    settle_phis(block);
    if (first && !first->next && first->tested && !state.old_dominator) {
      first->outcome ? combiner_.assume_equal(first->tested, first->outcome)
                     : combiner_.assume(first->tested, first->holds);
    }
    return true;
  }

  void start(BlockId block, BlockId dominator) {
    finish_jump();
    dominators_.add(block, dominator);

    build.start_block(block);
  }

  void settle_phis(BlockId block) {
    u32 live = 0;
    for (const Value phi : old.phis(block)) {
      if (!uses_[phi]) continue;
      new_value[phi] = only_argument(block, phi, live);
      if (!new_value[phi]) {
        new_value[phi] = build.phi(old.type(phi));
        for (const Arrival* arrival = blocks_[block].arrivals; arrival; arrival = arrival->next)
          fresh.lists[arrival->arguments + fresh[new_value[phi]].payload()] = fresh.lists[arrival->arguments + live];
      }
      ++live;
    }
    for (const Value phi : old.phis(block))
      if (uses_[phi]) combiner_.stands_for(new_value[phi], phi);
  }

  Value only_argument(BlockId block, Value phi, u32 position) const {
    if (blocks_[block].old_dominator) return {};
    Value only = fresh.lists[blocks_[block].arrivals->arguments + position];
    for (const Arrival* arrival = blocks_[block].arrivals; arrival; arrival = arrival->next) {
      const Value argument = fresh.lists[arrival->arguments + position];
      // Only a leaf is known to be available on the edge that brings undef.
      if (argument == only || (fresh.op(argument) == Op::undef && is_everywhere(only))) continue;
      if (fresh.op(only) != Op::undef || !is_everywhere(argument)) return {};
      only = argument;
    }
    if (!starts_cycle(block)) return only;
    for (const auto& [from, edge] : incoming_[block])
      if (retreats(from, block) && old.lists[old.edge_pool[edge].arguments + old[phi].payload()] != phi) return {};
    return only;
  }

  bool is_everywhere(Value value) const { return fresh[value].has(OpInfo::leaf) && fresh.op(value) != Op::result; }

  void copy_block(BlockId block) {
    for (const Value value : old.body(block)) {
      const Inst& inst = old[value];
      if (!uses_[value] && !must_run(old, inst)) continue;
      build.location = old.locations[value];
      new_value[value] = copy_instruction(value);
      if (new_value[value]) combiner_.stands_for(new_value[value], value);
      if (inst.op() == Op::call && (old.call(inst).attributes & attribute::no_return) &&
          old.call(inst).tail != TailCall::required) {
        build.add({Op::unreachable, {}});
        return;
      }
    }
    build.location = old.locations[old.terminator(block)];
    blocks_[block].reaches_end = true;
    copy_ending(block);
  }

  Inst with_new_operands(Inst inst) {
    if (inst.has_list()) {
      const Slice list = fresh.lists.append(old.operands(inst));
      for (u32 i = list.start; i < list.start + list.count; ++i) {
        const Value operand = get(fresh.lists[i]);
        fresh.lists[i] = operand;
      }
      return Inst::with_list(inst.op(), inst.type(), list, inst.payload());
    }
    for (u32 i = 0, count = info(inst.op()).operands; i < count; ++i) inst[i] = get(inst[i]);
    return inst;
  }

  Value copy_instruction(Value value) {
    if (old.type(value) == types::results) return copy(value);
    const Inst inst = with_new_operands(old[value]);
    if (inst.has(OpInfo::floating) || inst.op() == Op::freeze) return combiner_.add(inst, value);
    if (inst.op() == Op::assume) combiner_.assume(inst[0], true);
    if (const Value known = inst.op() == Op::load ? read_constant(inst) : Value()) return known;
    return does_nothing(inst) ? Value() : build.add(inst);
  }

  // Once the function is legal, a constant may be harder to make than to load.
  Value read_constant(const Inst& load) {
    const Inst address = fresh[load[0]];
    if (is_legal_ || address.op() != Op::global_address || !load.access().is_simple()) return {};
    return load_constant(build, load.type(), address.global(), address.offset());
  }

  bool does_nothing(const Inst& inst) const {
    const Span<const Value> operands = fresh.operands(inst);
    switch (inst.op()) {
      case Op::assume: return fresh.op(inst[0]) == Op::constant;
      case Op::store: return inst.access().is_simple() && fresh.op(inst[0]) == Op::undef;
      case Op::memcpy:
      case Op::memmove:
      case Op::memset:
        return inst.access().is_simple() && (fresh.is_constant(operands[2], 0) || operands[0] == operands[1]);
      default: return false;
    }
  }

  void copy_ending(BlockId block) {
    const Value terminator = old.terminator(block);
    const Inst& inst = old[terminator];
    const Span<const Edge> edges = old.edges(block);
    if (inst.op() == Op::br) return jump(edges[0]);
    if (inst.op() == Op::cond_br) return branch(get(inst[0]), edges[0], edges[1]);
    if (inst.op() == Op::switch_br) return copy_switch(old.operands(inst), edges);
    const bool never_unwinds = inst.op() == Op::invoke && (old.call(inst).attributes & attribute::no_unwind);
    if (never_unwinds && inst.type() != types::results) {
      const Slice operands = with_new_operands(inst).list();
      new_value[terminator] = build.add(Inst::with_list(Op::call, inst.type(), operands, inst.payload()));
      return jump(edges[0]);
    }
    const BlockId from = build.current_block();
    new_value[terminator] = copy(terminator);
    edges_.clear();
    for (const Edge& edge : edges) edges_.push_back(arrive(from, translate(edge)));
    fresh.blocks[from].edges = fresh.edge_pool.append(edges_);
  }

  // The jump waits, in case its target comes next and can join this block.
  void jump(const Edge& edge) {
    jump_ = arrive(build.current_block(), translate(edge));
    jump_location_ = build.location;
  }

  void finish_jump() {
    if (!jump_.target) return;
    build.location = jump_location_;
    build.br(std::exchange(jump_, {}));
  }

  void branch(Value condition, Edge if_true, Edge if_false) {
    condition = combiner_.decide(condition);
    const Inst test = fresh[condition];
    if (test.op() == Op::bit_xor && fresh.is_constant(test[1], 1)) {
      condition = test[0];
      std::swap(if_true, if_false);
    }
    if (fresh.is_constant(condition, 1) || is_dead_end(if_false) || are_alike(if_true, if_false)) return jump(if_true);
    if (fresh.is_constant(condition, 0) || is_dead_end(if_true) || test.op() == Op::undef) return jump(if_false);
    const Edge taken = arrive(build.current_block(), translate(if_true), condition, {}, true);
    build.cond_br(condition, taken, arrive(build.current_block(), translate(if_false), condition));
  }

  void copy_switch(Span<const Value> operands, Span<const Edge> edges) {
    const Value value = combiner_.decide(get(operands[0]));
    if (fresh.op(value) == Op::constant) {
      auto matches = [&](Value label) { return old[label].bits() == fresh[value].bits(); };
      const Value* found = std::find_if(operands.begin() + 1, operands.end(), matches);
      return jump(edges[found == operands.end() ? 0 : found - operands.begin()]);
    }
    cases_.clear();
    for (u32 i = 1; i < edges.size(); ++i)
      if (!is_dead_end(edges[i]) && !are_alike(edges[i], edges[0])) cases_.push_back(i);
    const bool has_default = cases_.empty() || cases_.size() > 2 || !is_dead_end(edges[0]);
    Edge otherwise = edges[has_default ? 0 : cases_.pop_back()];
    if (cases_.empty()) return jump(otherwise);
    if (cases_.size() == 1)
      return branch(build.compare(Predicate::eq, value, get(operands[cases_[0]])), edges[cases_[0]], otherwise);

    Vec<Value> kept(old.arena(), 1, value);
    edges_.assign(1, arrive(build.current_block(), translate(otherwise)));
    for (const u32 i : cases_) {
      kept.push_back(get(operands[i]));
      edges_.push_back(arrive(build.current_block(), translate(edges[i]), value, kept.back()));
    }
    build.set_edges(edges_);
    build.add_list(Op::switch_br, {}, kept);
  }

  bool is_dead_end(const Edge& edge) const { return old.op(*old.body(edge.target).begin()) == Op::unreachable; }

  bool are_alike(const Edge& a, const Edge& b) {
    if (a.target != b.target) return false;
    for (u32 i = 0; i < old.phis(a.target).size(); ++i)
      if (uses_[old.phis(a.target)[i]] && get(old.arguments(a)[i]) != get(old.arguments(b)[i])) return false;
    return true;
  }

  // Whether an edge built now needs an argument for the phi.
  bool needs_argument(BlockId block, Value phi) const {
    if (!uses_[phi] || !blocks_[block].built_in) return uses_[phi];
    return new_value[phi].index - fresh.phis(block).first < fresh.phis(block).size();
  }

  Edge translate(const Edge& edge) {
    arguments_.clear();
    const IdRange<Value> phis = old.phis(edge.target);
    for (u32 i = 0; i < phis.size(); ++i)
      if (needs_argument(edge.target, phis[i])) arguments_.push_back(get(old.arguments(edge)[i]));
    return build.edge(edge.target, arguments_, edge.weight);
  }

  Edge arrive(BlockId from, const Edge& edge, Value tested = {}, Value outcome = {}, bool holds = false) {
    const Arrival*& list = blocks_[edge.target].arrivals;
    list = old.arena().make(Arrival{list, from, edge.arguments, tested, outcome, holds});
    return edge;
  }

  const FlowGraph& graph_;
  const IncomingEdges& incoming_;
  const IdVec<Value, u32>& uses_;
  bool is_legal_;
  GrowingDominators dominators_;
  Combiner combiner_;
  IdVec<BlockId, BlockState> blocks_;
  bool is_reducible_ = true;
  Edge jump_;
  LocationId jump_location_;
  Vec<Edge> edges_{old.arena()};
  Vec<Value> arguments_{old.arena()};
  Vec<u32> cases_{old.arena()};
};

}  // namespace

void simplify(Function& function, const Restriction* restriction, RuleLog* log) {
  const FlowGraph graph(function);
  const IncomingEdges incoming(function, graph);
  IdVec<Value, u32> uses = count_live_uses(function, graph, incoming);
  Simplifier simplifier(function, graph, incoming, uses, restriction, log);
  if (simplifier.is_reducible()) bypass_empty_blocks(function, graph, incoming, uses);
  simplifier.run(function);
  erase_unused(function);
}

void drop_assumptions(Function& function) {
  bool any = false;
  for (const Value value : function.insts.ids()) {
    if (function.op(value) != Op::assume) continue;
    erase(function, value);
    any = true;
  }
  if (any) erase_unused(function);
}

}  // namespace lathe::opt
