#include "opt/module/inline_cost.h"

#include <algorithm>
#include <utility>

#include "ir/fold.h"
#include "opt/constant_memory.h"

namespace lathe::opt {

using namespace ir;

CostEstimator::CostEstimator(const Function& caller)
    : caller_(caller),
      constants_(caller.module(), caller.id(), caller.arena()),
      build_(constants_, Builder::Mode::optimize),
      known_(caller.arena()),
      is_reached_(caller.arena()),
      starts_cycle_(caller.arena()) {}

Value CostEstimator::known_argument(Value argument) {
  Inst inst = caller_[argument];
  if (inst.op() == Op::constant || inst.op() == Op::global_address) return build_.add(inst);
  if (inst.op() == Op::ptr_add && caller_.op(inst[1]) == Op::constant) inst = caller_[inst[0]];
  return inst.op() == Op::stack_slot ? slot_ : Value();
}

bool CostEstimator::fits(const Function& callee, Span<const Value> arguments, u32 budget) {
  if (!slot_) {
    build_.start_block(build_.new_block());
    slot_ = build_.stack_slot({1, 1});
  }
  if (std::none_of(arguments.begin(), arguments.end(), [&](Value argument) { return bool{known_argument(argument)}; }))
    return false;
  callee_ = &callee;
  known_.assign(callee.insts.size(), {});
  for (const Value value : callee.insts.ids())
    if (callee.op(value) == Op::argument) known_[value] = known_argument(arguments[callee[value].payload()]);
  is_reached_.assign(callee.block_count(), false);
  starts_cycle_.assign(callee.block_count(), false);
  for (const BlockId block : callee.blocks.ids())
    for (const Edge& edge : callee.edges(block)) starts_cycle_[edge.target] |= edge.target <= block;

  u32 cost = 0;
  is_reached_[callee.entry()] = true;
  for (const BlockId block : callee.blocks.ids()) {
    if (!is_reached_[block]) continue;
    for (const Value value : callee.body(block))
      if ((cost += visit(value)) > budget) return false;
    cost += visit_terminator(block);
  }
  return cost <= budget;
}

Value CostEstimator::known(Value value) {
  const Inst& inst = (*callee_)[value];
  return inst.op() == Op::constant || inst.op() == Op::global_address ? build_.add(inst) : known_[value];
}

u32 CostEstimator::visit(Value value) {
  const Inst& inst = (*callee_)[value];
  const Span<const Value> operands = callee_->operands(inst);
  if (std::any_of(operands.begin(), operands.end(), [&](Value operand) { return bool{known_[operand]}; })) {
    const bool is_access = inst.op() == Op::load || inst.op() == Op::store;
    if (is_access && is_slot(operands.back()) && inst.access().is_simple()) return 0;
    if (!inst.has_list() && (known_[value] = evaluate(inst))) return 0;
    // A call that becomes direct may be inlined in its turn.
    if (inst.op() == Op::call && known_[operands.back()]) return 0;
  }
  return cost_of(*callee_, inst);
}

Value CostEstimator::evaluate(Inst inst) {
  if (inst.op() == Op::is_constant) return build_.constant(types::i1, constants_.op(known_[inst[0]]) == Op::constant);
  if (is_slot(inst[0])) {
    if (inst.op() == Op::ptr_add && callee_->op(inst[1]) == Op::constant) return slot_;
    const bool tests_null = inst.op() == Op::icmp && is_equality(inst.predicate()) && callee_->is_constant(inst[1], 0);
    return tests_null ? build_.constant(types::i1, inst.predicate() == Predicate::ne) : Value();
  }
  if (inst.op() == Op::select && known_[inst[0]] && constants_.op(known_[inst[0]]) == Op::constant)
    return known(inst[constants_[known_[inst[0]]].bits() ? 1 : 2]);
  for (u32 i = 0; i < info(inst.op()).operands; ++i)
    if (inst[i] = known(inst[i]); !inst[i] || inst[i] == slot_) return {};
  const Inst first = constants_[inst[0]];
  Value result;
  if (inst.op() == Op::load && first.op() == Op::global_address) {
    result = load_constant(build_, inst.type(), first.global(), first.offset());
  } else if (inst.has(OpInfo::floating)) {
    result = fold(build_, inst);
  }
  const bool is_plain =
      result && (constants_.op(result) == Op::constant || constants_.op(result) == Op::global_address);
  return is_plain ? result : Value();
}

u32 CostEstimator::visit_terminator(BlockId block) {
  const Inst& inst = (*callee_)[callee_->terminator(block)];
  const Span<const Edge> edges = callee_->edges(block);
  const Span<const Value> operands = callee_->operands(inst);
  const Value tested = inst.op() == Op::cond_br || inst.op() == Op::switch_br ? known_[operands[0]] : Value();
  if (!tested || constants_.op(tested) != Op::constant) {
    for (const Edge& edge : edges) follow(edge);
    return cost_of(*callee_, inst);
  }
  const u64 bits = constants_[tested].bits();
  u32 taken = inst.op() == Op::cond_br && bits == 0;
  for (u32 index = 1; index < operands.size(); ++index)
    if (callee_->is_constant(operands[index], bits)) taken = index;
  follow(edges[taken]);
  return 0;
}

void CostEstimator::follow(const Edge& edge) {
  const bool is_first = !std::exchange(is_reached_[edge.target], true);
  if (starts_cycle_[edge.target]) return;
  const IdRange<Value> phis = callee_->phis(edge.target);
  for (u32 index = 0; index < phis.size(); ++index) {
    const Value argument = known(callee_->arguments(edge)[index]);
    known_[phis[index]] = is_first || known_[phis[index]] == argument ? argument : Value();
  }
}

}  // namespace lathe::opt
