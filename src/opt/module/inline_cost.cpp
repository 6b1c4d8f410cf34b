#include "opt/module/inline_cost.h"

#include <algorithm>
#include <utility>

#include "ir/fold.h"
#include "opt/memory/constant_memory.h"

namespace lathe::opt {

using namespace ir;

CostEstimator::CostEstimator(const Function& caller)
    : caller_(caller),
      constants_(caller.module(), caller.id(), caller.arena()),
      build_(constants_, Builder::Mode::optimize),
      slots_(caller.arena()),
      known_(caller.arena()),
      is_reached_(caller.arena()),
      starts_cycle_(caller.arena()) {}

Value CostEstimator::known_argument(Value argument) {
  Inst inst = caller_[argument];
  if (inst.op() == Op::constant || inst.op() == Op::global_address) return build_.add(inst);
  if (inst.op() == Op::ptr_add && caller_.op(inst[1]) == Op::constant) inst = caller_[inst[0]];
  if (inst.op() != Op::stack_slot) return {};
  slots_.push_back({});
  return build_.add({Op::stack_slot, inst.type(), {}, {}, slots_.size() - 1});
}

CostEstimator::Slot* CostEstimator::slot_of(Value value) {
  return known_[value] && constants_.op(known_[value]) == Op::stack_slot ? &slots_[constants_[known_[value]].payload()]
                                                                         : nullptr;
}

// Gives what must be paid after all.
u32 CostEstimator::lose_slots(Span<const Value> operands) {
  u32 cost = 0;
  for (const Value operand : operands)
    if (Slot* slot = slot_of(operand)) cost += std::exchange(*slot, {0, true}).savings;
  return cost;
}

bool CostEstimator::fits(const Function& callee, Span<const Value> arguments, u32 budget) {
  if (!build_.current_block()) build_.start_block(build_.new_block());
  slots_.clear();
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
  if (std::none_of(operands.begin(), operands.end(), [&](Value operand) { return bool{known_[operand]}; }))
    return cost_of(*callee_, inst);
  const bool is_access = (inst.op() == Op::load || inst.op() == Op::store) && inst.access().is_simple();
  if (Slot* slot = is_access ? slot_of(operands.back()) : nullptr; slot && !slot->stays_in_memory) {
    slot->savings += instruction_cost;
    return lose_slots(operands.first(operands.size() - 1));
  }
  if (!inst.has_list() && (known_[value] = evaluate(inst))) return 0;
  const bool is_block_access = inst.op() == Op::memcpy || inst.op() == Op::memset;
  if (is_block_access && callee_->op(operands[2]) == Op::constant) return cost_of(*callee_, inst);
  // A call that becomes direct may be inlined in its turn.
  return lose_slots(operands) + (inst.op() == Op::call && known_[operands.back()] ? 0 : cost_of(*callee_, inst));
}

Value CostEstimator::evaluate(Inst inst) {
  if (inst.op() == Op::is_constant) return build_.constant(types::i1, constants_.op(known_[inst[0]]) == Op::constant);
  if (slot_of(inst[0])) {
    if (inst.op() == Op::ptr_add && callee_->op(inst[1]) == Op::constant) return known_[inst[0]];
    const bool tests_null = inst.op() == Op::icmp && is_equality(inst.predicate()) && callee_->is_constant(inst[1], 0);
    return tests_null ? build_.constant(types::i1, inst.predicate() == Predicate::ne) : Value();
  }
  if (inst.op() == Op::select && known_[inst[0]] && constants_.op(known_[inst[0]]) == Op::constant)
    return known(inst[constants_[known_[inst[0]]].bits() ? 1 : 2]);
  for (u32 i = 0; i < info(inst.op()).operands; ++i)
    if (inst[i] = known(inst[i]); !inst[i] || constants_.op(inst[i]) == Op::stack_slot) return {};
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
    return lose_slots(operands) + cost_of(*callee_, inst);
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
