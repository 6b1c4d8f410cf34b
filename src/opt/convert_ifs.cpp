// If-conversion: a branch whose two short sides meet again at once becomes selects.
//
// Both sides then always run, so they may hold only cheap instructions that cannot trap. A branch whose weights say
// that it is predictable stays.

#include <algorithm>
#include <optional>

#include "ir/flow_graph.h"
#include "opt/cost.h"
#include "opt/duplicator.h"
#include "opt/passes.h"

namespace lathe::opt {
namespace {

using namespace ir;

bool is_cheap(const Inst& inst) {
  if (!inst.has(OpInfo::floating) || inst.has(OpInfo::may_trap) || inst.has_list()) return false;
  return !inst.has(OpInfo::rounds) && !inst.type().is_aggregate();
}

bool is_predictable(Span<const Edge> edges) {
  constexpr u64 odds = 64;
  return std::max(edges[0].weight, edges[1].weight) > odds * std::min(edges[0].weight, edges[1].weight);
}

class Converter {
 public:
  explicit Converter(Function& function)
      : function_(function),
        build_(function, Builder::Mode::verbatim),
        entries_(function.arena(), function.block_count()),
        copies_(function.arena()),
        arguments_(function.arena()) {
    for (const BlockId block : function.order)
      for (const Edge& edge : function.edges(block)) ++entries_[edge.target];
  }

  bool convert(BlockId block) {
    constexpr u32 budget = 4 * instruction_cost;
    const Value branch = function_.terminator(block);
    if (function_.op(branch) != Op::cond_br || is_predictable(function_.edges(block))) return false;
    const Side sides[] = {follow(function_.edges(block)[0]), follow(function_.edges(block)[1])};
    const BlockId join = sides[0].onward.target;
    if (join != sides[1].onward.target) return false;
    const Span<const Value> if_true = function_.arguments(sides[0].onward);
    const Span<const Value> if_false = function_.arguments(sides[1].onward);
    u32 cost = sides[0].cost + sides[1].cost;
    for (u32 i = 0; i < if_true.size(); ++i)
      if (if_true[i] != if_false[i])
        cost += can_select(function_.type(if_true[i]), function_[branch][0]) ? instruction_cost : budget + 1;
    if (cost > budget) return false;

    const BlockId merged = build_.new_block();
    entries_.push_back(1);
    build_.start_block(merged);
    copies_.clear();
    for (const Side& side : sides)
      if (side.block) copy_body(side.block);
    build_.location = function_.locations[branch];
    arguments_.clear();
    for (u32 i = 0; i < if_true.size(); ++i) {
      const bool agree = if_true[i] == if_false[i];
      arguments_.push_back(agree ? if_true[i] : build_.select(function_[branch][0], get(if_true[i]), get(if_false[i])));
    }
    build_.br(build_.edge(join, arguments_));
    keep_only_edge(function_, block, 0);
    function_.edges(block)[0] = {merged};
    return true;
  }

 private:
  struct Side {
    BlockId block;  // None if the edge leads straight to the join.
    Edge onward;
    u32 cost = 0;
  };

  struct Copy {
    Value original;
    Value copy;
  };

  Side follow(const Edge& edge) const {
    constexpr u32 longest = 6;
    const BlockId block = edge.target;
    const Side direct{{}, edge};
    if (entries_[block] != 1 || !function_.phis(block).empty() || function_.op(function_.terminator(block)) != Op::br)
      return direct;
    Side side{block, function_.edges(block)[0]};
    u32 count = 0;
    for (const Value value : function_.body(block)) {
      if (++count > longest || !is_cheap(function_[value])) return direct;
      side.cost += cost_of(function_, function_[value]);
    }
    return side;
  }

  // Few machines can choose between floats by an integer test without branching.
  bool can_select(Type type, Value condition) const {
    if (type == types::f32 || type == types::f64) return function_.op(condition) == Op::fcmp;
    return (type.is_integer() || type.is_pointer()) && type.bits() <= 64;
  }

  void copy_body(BlockId block) {
    for (const Value value : function_.body(block)) {
      Inst inst = function_[value];
      for (Value& operand : function_.operands(inst)) operand = get(operand);
      build_.location = function_.locations[value];
      copies_.push_back({value, build_.add(inst)});
    }
  }

  Value get(Value value) const {
    for (const Copy& copy : copies_)
      if (copy.original == value) return copy.copy;
    return value;
  }

  Function& function_;
  Builder build_;
  IdVec<BlockId, u32> entries_;
  Vec<Copy> copies_;
  Vec<Value> arguments_;
};

}  // namespace

bool convert_ifs(Function& function) {
  if (function.order.size() == 1) return false;
  Converter converter(function);
  bool has_changed = false;
  for (u32 i = 0, count = function.order.size(); i < count; ++i) has_changed |= converter.convert(function.order[i]);
  return has_changed;
}

}  // namespace lathe::opt
