#include "opt/evaluate.h"

#include "ir/fold.h"

namespace lathe::opt {

using namespace ir;

bool Evaluator::understands(const Inst& inst) const {
  auto is_small = [](Type type) { return type.is_integer() && type.bits() <= 64; };
  if (!inst.has(OpInfo::floating) || inst.has(OpInfo::leaf) || inst.has_list() || !is_small(inst.type())) return false;
  for (const Value operand : function_.operands(inst))
    if (!is_small(function_.type(operand))) return false;
  return !function_.operands(inst).empty();
}

std::optional<u64> Evaluator::evaluate(Inst inst, Span<const u64> operands) {
  scratch_.insts.clear();
  scratch_.locations.clear();
  for (u32 i = 0; i < info(inst.op()).operands; ++i) inst[i] = build_.constant(function_.type(inst[i]), operands[i]);
  const Value folded = fold(build_, inst);
  return folded && scratch_.op(folded) == Op::constant ? std::optional(scratch_[folded].bits()) : std::nullopt;
}

bool Evaluator::holds(Predicate predicate, u32 bits, u64 a, u64 b) {
  const Value left = build_.constant(Type::integer(bits), a);
  Inst test{Op::icmp, types::i1, left, build_.constant(Type::integer(bits), b), static_cast<u32>(predicate)};
  return scratch_.is_constant(fold(build_, test), 1);
}

}  // namespace lathe::opt
