// Undoes two things that an optimiser does to make its own work easier, and that cost time on a machine: joining all
// returns into one block, which hides tail calls, and joining conditions into one branch.
//
// Both change only terminators, so the function is edited in place. What they leave unused, `place_code` drops.

#include <algorithm>
#include <utility>

#include "ir/uses.h"
#include "opt/passes.h"

namespace lathe::opt {
namespace {

using namespace ir;

bool does_nothing(const Inst& inst) { return inst.op() == Op::lifetime_end; }

Value last_working_instruction(const Function& function, BlockId block) {
  const Block& bounds = function.blocks[block];
  for (Value value = bounds.terminator; value.index-- > bounds.first + bounds.phi_count;)
    if (!function[value].has(OpInfo::leaf) && !does_nothing(function[value])) return value;
  return {};
}

void return_after_tail_call(Function& function, BlockId block) {
  const Edge edge = function.edges(block)[0];
  const Value exit = function.terminator(edge.target);
  if (function.op(exit) != Op::ret || function.operands(exit).size() > 1) return;
  const Value call = last_working_instruction(function, block);
  if (!call || function.op(call) != Op::call || function.call(function[call]).tail == TailCall::no) return;
  if (last_working_instruction(function, edge.target)) return;

  Slice results;
  if (!function.operands(exit).empty()) {
    const u32 phi = function.operands(exit)[0].index - function.blocks[edge.target].first;
    if (phi >= function.phis(edge.target).size() || function.arguments(edge)[phi] != call) return;
    results = function.lists.append({call});
  }
  function[function.terminator(block)] = Inst::with_list(Op::ret, {}, results, 0);
  function.blocks[block].edges = {};
}

class ConditionSplitter {
 public:
  ConditionSplitter(Function& function, const Traits& traits)
      : function_(function), traits_(traits), uses_(function.arena()), order_(function.arena()) {}

  void run() {
    Vec<BlockId> pending(function_.arena());
    order_.reserve(function_.order.size());
    for (const BlockId original : function_.order) {
      pending.push_back(original);
      while (!pending.empty()) {
        if (const BlockId second = split(pending.back())) {
          const BlockId first = std::exchange(pending.back(), second);
          pending.push_back(first);
        } else {
          order_.push_back(pending.pop_back());
        }
      }
    }
    function_.order = std::move(order_);
  }

 private:
  struct Junction {
    Value first;
    Value second;
    bool is_and = false;
  };

  Junction junction(Value condition) const {
    const Inst& inst = function_[condition];
    if (inst.op() == Op::bit_and || inst.op() == Op::bit_or) return {inst[0], inst[1], inst.op() == Op::bit_and};
    if (inst.op() == Op::select && function_.is_constant(inst[2], 0)) return {inst[0], inst[1], true};
    if (inst.op() == Op::select && function_.is_constant(inst[1], 1)) return {inst[0], inst[2], false};
    return {};
  }

  bool is_test(Value value) const {
    return function_.op(value) == Op::icmp || function_.op(value) == Op::fcmp || junction(value).first;
  }

  bool has_one_use(Value value) {
    if (uses_.empty()) uses_ = count_uses(function_);
    return uses_[value] == 1;
  }

  // Whether a test needs more than its comparison, in work that code placement can sink to it.
  bool has_own_work(Value test) {
    if (!is_test(test)) return false;
    for (const Value operand : function_.operands(test)) {
      const Inst& inst = function_[operand];
      if (inst.has(OpInfo::floating) && !inst.has(OpInfo::leaf) && has_one_use(operand)) return true;
    }
    return false;
  }

  // Both sides are in instructions. A split saves the logic, and sometimes the second test's work. It costs a branch,
  // more if that is hard to predict, and a second copy of the moves on the edge that both branches take.
  bool pays(BlockId block, const Junction& parts) {
    const bool has_ready_bit = !is_test(parts.first) || !is_test(parts.second);
    const u32 saving = traits_.condition_logic - has_ready_bit;
    const Edge& decided = function_.edges(block)[parts.is_and];
    const Edge& other = function_.edges(block)[!parts.is_and];
    const bool is_even =
        decided.weight != 0 && decided.weight / 2 <= other.weight && other.weight / 2 <= decided.weight;
    const u32 cost = 1 + is_even + !function_.phis(decided.target).empty();
    return saving > cost || (saving == cost && has_own_work(parts.second));
  }

  // Returns the new block, which tests the second condition.
  BlockId split(BlockId block) {
    const Value branch = function_.terminator(block);
    if (function_.op(branch) != Op::cond_br) return {};
    const Value condition = function_[branch][0];
    const Junction parts = junction(condition);
    if (!parts.first || !(is_test(parts.first) || is_test(parts.second)) || !has_one_use(condition)) return {};
    if (!pays(block, parts)) return {};

    const Value second_branch = function_.insts.add({Op::cond_br, {}, parts.second});
    function_.locations.push_back(LocationId(function_.locations[branch]));
    function_[branch][0] = parts.first;
    const Slice edges = function_.edge_pool.append(function_.edges(block));
    const BlockId second = function_.blocks.add({second_branch.index, 0, second_branch, edges});

    // Each test takes half the flow of the outcome that one test alone can decide.
    const u32 decided = parts.is_and ? 1 : 0;
    const u32 half = function_.edges(block)[decided].weight / 2;
    function_.edges(second)[decided].weight -= half;
    function_.edges(block)[decided].weight -= half;
    Edge& onward = function_.edges(block)[1 - decided];
    onward = {second, static_cast<u32>(std::min<u64>(u64{onward.weight} + half, ~0U)), 0};
    return second;
  }

  Function& function_;
  const Traits& traits_;
  IdVec<Value, u32> uses_;  // Counted when first needed.
  Vec<BlockId> order_;
};

}  // namespace

void split_branches(Function& function, const Traits& traits) {
  if (function.order.size() == 1) return;
  for (const BlockId block : function.order)
    if (function.op(function.terminator(block)) == Op::br) return_after_tail_call(function, block);
  ConditionSplitter(function, traits).run();
}

}  // namespace lathe::opt
