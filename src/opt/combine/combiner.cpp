#include "opt/combine/combiner.h"

namespace lathe::opt {

using namespace ir;

Combiner::Combiner(Builder& build, const GrowingDominators& dominators, const Function& old, Span<const BlockId> order,
                   const IdVec<Value, u32>& uses, const Restriction* restriction, RuleLog* log)
    : build_(build),
      old_(old),
      old_uses_(uses),
      old_phis_(old, order),
      old_phi_(old.arena()),
      bits_(build.function(), this),
      facts_(build, dominators, bits_),
      rewriting_(build, facts_, restriction, log, old.insts.size()) {}

Value Combiner::add(Inst inst, Value) {
  if (!inst.has_list()) {
    for (u32 i = 0, count = info(inst.op()).operands; i < count; ++i) {
      // A pointer that equals a constant may still carry a right to memory that the constant lacks.
      if (!facts_.has_any(inst[i]) || !build_.type(inst[i]).is_integer()) continue;
      if (const Value constant = facts_.equal_constant(inst[i])) inst[i] = constant;
    }
  }
  return rewriting_.combine(inst);
}

void Combiner::stands_for(Value value, Value origin) {
  rewriting_.add_uses(value, old_uses_[origin]);
  if (old_.op(origin) != Op::phi || build_[value].op() != Op::phi || value.index < old_phi_.size()) return;
  old_phi_.resize(value.index + 1);
  old_phi_[value.index] = origin;
}

analysis::KnownBits Combiner::phi_bits(Value phi) {
  const Value origin = phi.index < old_phi_.size() ? old_phi_[phi.index] : Value();
  return origin ? old_phis_.phi_bits(origin) : analysis::KnownBits();
}

void Combiner::assume(Value condition, bool holds) {
  const Inst test = build_[condition];
  if (test.op() != Op::icmp || rewriting_.is_shared(condition)) return facts_.assume(condition, holds);
  // Nothing else asks about the outcome, only about the operands.
  facts_.assume(holds ? test.predicate() : inverse(test.predicate()), test[0], test[1]);
}

void Combiner::assume_equal(Value value, Value constant) { facts_.assume(Predicate::eq, value, constant); }

Value Combiner::decide(Value value) {
  if (const Value constant = facts_.equal_constant(value)) return constant;
  // The comparison may have been made higher up, where less was known.
  const Inst test = build_[value];
  const bool is_local = value.index >= build_.function().blocks[build_.current_block()].first;
  if (test.op() != Op::icmp || is_local || !(facts_.has_any(test[0]) || facts_.has_any(test[1]))) return value;
  const std::optional<bool> outcome = facts_.decide(test.predicate(), test[0], test[1]);
  return outcome ? build_.constant(types::i1, *outcome) : value;
}

}  // namespace lathe::opt
