// Selects NEON's products: plain, long or added to a total, and by a whole register or one of its lanes.

#include "machine/lane_mask.h"
#include "target/arm/vector_select.h"

namespace lathe::arm {

using ir::Op;
using machine::Opcode;
using machine::generic::nop;

namespace {

// Each has the rows that only multiply, that add to a total, and that subtract from it.
using Family = std::array<Product, 3>;
constexpr Family integer_products = {
    {{VMULd, VMUL_halfd, VMUL_wordd}, {VMLAd, VMLA_halfd, VMLA_wordd}, {VMLSd, VMLS_halfd, VMLS_wordd}}};
constexpr Family long_products = {
    {{VMULL, VMULL_half, VMULL_word}, {VMLAL, VMLAL_half, VMLAL_word}, {VMLSL, VMLSL_half, VMLSL_word}}};
constexpr Family float_products = {
    {{VMULFd, nop, VMULF_wordd}, {VMLAFd, nop, VMLAF_wordd}, {VMLSFd, nop, VMLSF_wordd}}};

// If all of a vector's lanes are one that is already in a register: the operands that name that one.
std::optional<OperandList> try_one_lane(Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  const bool is_shuffle = inst.op() == Op::shuffle && s.type(inst[0]) == inst.type();
  const std::optional<u32> index =
      is_shuffle ? machine::LaneMask(s.source.mask(inst), 1).repeated_lane() : std::nullopt;
  const Value source = index ? inst[*index / inst.type().lanes()] : value;
  if (const Value scalar = only_lane_value(s, source)) {
    if (s.type(scalar) != ir::types::f32) return std::nullopt;
    return OperandList{s.use(scalar)};
  }
  if (!index) return std::nullopt;
  const Lane lane = lane_of(s, source, *index % inst.type().lanes());
  return inst.type().element_bits() == 32 ? OperandList{lane.word()} : OperandList{lane.half, number(lane.index)};
}

struct LongFactors {
  Value a;
  Value b;
  bool is_unsigned;
};

std::optional<LongFactors> match_long_product(const Selector& s, Value value) {
  if (const std::string_view name = neon_intrinsic_name(s, value); name == "vmulls" || name == "vmullu") {
    const Span<const Value> factors = s.source.operands(value);
    const ir::Type type = s.type(value);
    if (!is_quad(type) || type != type.as_integer() || type.element_bits() == 8) return std::nullopt;
    const ir::Type narrow = type.with_element(ir::Type::integer(type.element_bits() / 2));
    if (factors.size() != 2 || s.type(factors[0]) != narrow || s.type(factors[1]) != narrow) return std::nullopt;
    return LongFactors{factors[0], factors[1], name == "vmullu"};
  }
  if (s.op(value) != Op::mul) return std::nullopt;
  const std::optional<Extended> a = match_extension(s, s[value][0]);
  const std::optional<Extended> b = match_extension(s, s[value][1]);
  if (!a || !b || a->is_unsigned != b->is_unsigned) return std::nullopt;
  return LongFactors{a->narrow, b->narrow, a->is_unsigned};
}

// The product of the low words, and above it the sum of the two mixed products.
VReg multiply_double_words(Selector& s, Operand a, Operand b) {
  constexpr Lanes words{2, true};
  auto step = [&](Opcode opcode, const OperandList& operands, Lanes lanes) {
    return Operand::use(neon(s, opcode, operands, lanes));
  };
  const Operand mixed = step(VMULq, {a, step(VREV64q, {b}, words)}, words);
  const Operand upper = step(VSHLiq, {step(VPADDLq, {mixed}, words), number(32)}, {3});
  return neon(s, VMLAL, {upper, step(VMOVN, {a}, words), step(VMOVN, {b}, words)}, words);
}

}  // namespace

VReg multiply(Selector& s, const Product& rows, Value total, Value a, Value b, bool is_unsigned) {
  const ir::Type type = s.type(a);
  const Lanes lanes = lanes_of(type, is_unsigned);
  OperandList operands;
  if (total) operands.add({s.use(total)});
  if (const Opcode by_lane = lanes.size == 1 ? rows.by_half : rows.by_word; lanes.size != 0 && by_lane != nop) {
    for (const auto& [whole, repeated] : {std::pair(a, b), std::pair(b, a)}) {
      const std::optional<OperandList> lane = try_one_lane(s, repeated);
      if (!lane) continue;
      operands.add({vector(s, whole)});
      operands.add(lane->all());
      return neon(s, form_for(type, by_lane), operands, lanes);
    }
  }
  operands.add({vector(s, a), vector(s, b)});
  return neon(s, form_for(type, rows.plain), operands, lanes);
}

bool is_product(const Selector& s, Value value) {
  if (!s.can_fold(value)) return false;
  return s.op(value) == Op::fmul || (s.op(value) == Op::mul && s.type(value).element_bits() < 64) ||
         match_long_product(s, value);
}

VReg select_product(Selector& s, Value value, Value total, bool subtracts) {
  const ir::Inst& inst = s[value];
  const u32 row = !total ? 0 : subtracts ? 2 : 1;
  if (const std::optional<LongFactors> factors = match_long_product(s, value))
    return multiply(s, long_products[row], total, factors->a, factors->b, factors->is_unsigned);
  if (inst.has_list()) fail_intrinsic_operands(s, value);
  if (inst.type().element_bits() == 64) return multiply_double_words(s, vector(s, inst[0]), vector(s, inst[1]));
  return multiply(s, (inst.op() == Op::mul ? integer_products : float_products)[row], total, inst[0], inst[1]);
}

// The upper halves of long products.
VReg select_high_product(Selector& s, const ir::Inst& inst) {
  const Lanes lanes = lanes_of(inst.type(), inst.op() == Op::umul_high);
  auto product = [&](u32 which) {
    return Operand::use(neon(s, VMULL, {half(s, inst[0], which), half(s, inst[1], which)}, lanes));
  };
  const Operand low = product(0);
  if (!is_quad(inst.type())) return neon(s, VSHRN, {low, number(inst.type().element_bits())}, lanes);
  const Operand high = product(1);
  const VReg odd = s.new_vreg(qpr);
  s.emit(VUZPq, Operand::define(s.new_vreg(qpr)), Operand::define(odd), low, high, lanes.size);
  return odd;
}

}  // namespace lathe::arm
