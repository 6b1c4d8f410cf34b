// Sparse conditional constant propagation (Wegman and Zadeck, 1991), over integers and pointers of up to 64 bits.
//
// It assumes that each value is constant and each edge dead until shown otherwise, so it finds what `simplify` cannot:
// a value that stays the same around a loop only because of what it is.

#include <algorithm>

#include "ir/builder.h"
#include "ir/flow_graph.h"
#include "opt/constants.h"
#include "opt/passes.h"

namespace lathe::opt {
namespace {

using namespace ir;

class Propagator {
 public:
  Propagator(Function& function, const FlowGraph& graph)
      : function_(function),
        cells_(function.arena(), function.insts.size()),
        users_(function.arena()),
        is_reached_(function.arena(), function.block_count()),
        is_taken_(function.arena(), function.edge_pool.size()),
        changed_(function.arena()),
        reached_(function.arena()) {
    for (const Value value : function.insts.ids())
      if (function.op(value) == Op::constant) cells_[value] = {State::constant, function[value].bits()};
    for (const BlockId block : graph.order()) link(block);
  }

  bool run() {
    reach(function_.entry());
    while (!reached_.empty() || !changed_.empty()) {
      if (changed_.empty()) {
        const BlockId block = reached_.pop_back();
        for (const Value value : function_.body(block)) visit(value);
        visit_branch(block);
        continue;
      }
      const Value value = changed_.pop_back();
      for (u32 link = cells_[value].users; link != none; link = users_[link].next) {
        const User& user = users_[link];
        if (!is_reached_[user.block]) continue;
        if (user.edge == none) {
          user.value == function_.terminator(user.block) ? visit_branch(user.block) : visit(user.value);
        } else if (is_taken_[user.edge]) {
          lower(user.value, cells_[value]);
        }
      }
    }
    return replace_phis();
  }

 private:
  static constexpr u32 none = ~0U;

  enum class State : u8 { unseen, constant, varying };

  struct Cell {
    State state = State::varying;
    u64 bits = 0;
    u32 users = none;
  };

  struct User {
    Value value;
    BlockId block;
    u32 edge;  // For a phi.
    u32 next;
  };

  void link(BlockId block) {
    auto use = [&](Value used, Value user, u32 edge) {
      if (cells_[used].state != State::unseen) return;
      users_.push_back({user, block, edge, cells_[used].users});
      cells_[used].users = users_.size() - 1;
    };
    for (const Value phi : function_.phis(block)) cells_[phi].state = State::unseen;
    for (const Value value : function_.body(block)) {
      const Span<const Value> operands = function_.operands(value);
      auto varies = [&](Value operand) { return cells_[operand].state == State::varying; };
      if (std::any_of(operands.begin(), operands.end(), varies) || !is_small_arithmetic(function_, function_[value]))
        continue;
      cells_[value].state = State::unseen;
      for (const Value operand : operands) use(operand, value, none);
    }
    const Value terminator = function_.terminator(block);
    if (is_conditional(function_[terminator])) use(function_.operands(terminator)[0], terminator, none);
    for (u32 place = 0; place < function_.edges(block).size(); ++place) {
      const Edge& edge = function_.edges(block)[place];
      for (u32 i = 0; i < function_.phis(edge.target).size(); ++i)
        use(function_.arguments(edge)[i], function_.phis(edge.target)[i], function_.blocks[block].edges.start + place);
    }
  }

  static bool is_conditional(const Inst& branch) { return branch.op() == Op::cond_br || branch.op() == Op::switch_br; }

  void lower(Value value, const Cell& to) {
    Cell& cell = cells_[value];
    if (to.state == State::unseen || cell.state == State::varying) return;
    if (cell.state == State::constant && to.state == State::constant && cell.bits == to.bits) return;
    cell.state = cell.state == State::unseen ? to.state : State::varying;
    cell.bits = to.bits;
    changed_.push_back(value);
  }

  void visit(Value value) {
    if (cells_[value].state == State::varying) return;
    const Inst& inst = function_[value];
    u64 operands[3] = {};
    for (u32 i = 0; i < info(inst.op()).operands; ++i) {
      if (cells_[inst[i]].state != State::constant) return lower(value, cells_[inst[i]]);
      operands[i] = cells_[inst[i]].bits;
    }
    const std::optional<u64> result = result_of(function_, inst, operands);
    lower(value, result ? Cell{State::constant, *result} : Cell());
  }

  void visit_branch(BlockId block) {
    const Inst& branch = function_[function_.terminator(block)];
    const Span<const Value> operands = function_.operands(branch);
    const Slice edges = function_.blocks[block].edges;
    const Cell tested = is_conditional(branch) ? cells_[operands[0]] : Cell();
    if (tested.state == State::varying) {
      for (u32 place = 0; place < edges.count; ++place) take(edges.start + place);
    } else if (tested.state == State::constant) {
      u32 place = branch.op() == Op::cond_br && !tested.bits;
      for (u32 i = 1; i < operands.size(); ++i)
        if (function_.is_constant(operands[i], tested.bits)) place = i;
      take(edges.start + place);
    }
  }

  void take(u32 index) {
    if (is_taken_[index]) return;
    is_taken_[index] = true;
    const Edge& edge = function_.edge_pool[index];
    for (u32 i = 0; i < function_.phis(edge.target).size(); ++i)
      lower(function_.phis(edge.target)[i], cells_[function_.arguments(edge)[i]]);
    reach(edge.target);
  }

  void reach(BlockId block) {
    if (!is_reached_[block]) reached_.push_back(block);
    is_reached_[block] = true;
  }

  // Folding finds all the rest from these.
  bool replace_phis() {
    Builder build(function_, Builder::Mode::verbatim);
    IdVec<Value, Value> constant_for(function_.arena());
    for (const Value value : cells_.ids()) {
      if (function_.op(value) != Op::phi || cells_[value].state != State::constant) continue;
      constant_for.resize(cells_.size());
      constant_for[value] = build.constant(function_.type(value), cells_[value].bits);
    }
    if (constant_for.empty()) return false;
    constant_for.resize(function_.insts.size());
    auto replace = [&](Span<Value> values) {
      for (Value& value : values)
        if (constant_for[value]) value = constant_for[value];
    };
    for (Inst& inst : function_.insts) replace(function_.operands(inst));
    for (const BlockId block : function_.order)
      for (const Edge& edge : function_.edges(block)) replace(function_.arguments(edge));
    return true;
  }

  Function& function_;
  IdVec<Value, Cell> cells_;
  Vec<User> users_;
  IdVec<BlockId, bool> is_reached_;
  Vec<bool> is_taken_;
  Vec<Value> changed_;
  Vec<BlockId> reached_;
};

}  // namespace

bool propagate_constants(Function& function) {
  if (function.order.size() == 1) return false;
  const FlowGraph graph(function);
  return graph.has_cycle() && Propagator(function, graph).run();
}

}  // namespace lathe::opt
