#include "opt/constants.h"

#include "ir/evaluate.h"

namespace lathe::opt {

using namespace ir;

bool is_small_arithmetic(const Function& function, const Inst& inst) {
  auto is_small = [](Type type) { return type.is_integer() && type.bits() <= 64; };
  if (!inst.has(OpInfo::floating) || inst.has(OpInfo::leaf) || inst.has_list() || !is_small(inst.type())) return false;
  for (const Value operand : function.operands(inst))
    if (!is_small(function.type(operand))) return false;
  return !function.operands(inst).empty();
}

std::optional<u64> result_of(const Function& function, const Inst& inst, const u64 (&operands)[3]) {
  const std::optional<LaneBits> bits = evaluate(inst, function.type(inst[0]), {operands[0], operands[1], operands[2]});
  return bits ? std::optional(static_cast<u64>(*bits) & low_mask(inst.type().bits())) : std::nullopt;
}

bool holds(Predicate predicate, u32 bits, u64 a, u64 b) {
  const Inst test{Op::icmp, types::i1, {}, {}, static_cast<u32>(predicate)};
  return evaluate(test, Type::integer(bits), {a & low_mask(bits), b & low_mask(bits), 0}) == 1U;
}

}  // namespace lathe::opt
