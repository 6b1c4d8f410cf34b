// Selects vector arithmetic, comparisons and conversions.
//
// The legaliser has left only operations that are one instruction each or nearly so, which vector_instructions.h names.

#include "target/aarch64/vector_select.h"

#include "target/aarch64/vector_instructions.h"

namespace lathe::aarch64 {
namespace {

using ir::Op;
using ir::Predicate;
using ir::Type;

Shape shape(const Selector& s) { return lanewise_shape(s.type(s.current())); }
Shape bytes(const Selector& s) { return byte_shape(s.type(s.current())); }

// The lanes of a type in 64 bits, or with `is_high` those in the upper half of a register.
Shape half_shape(Type type, bool is_high = false) { return static_cast<Shape>(lane_log2(type) * 2 + is_high); }

// Widening.

std::optional<Value> extended_half(const Selector& s, Value value, Op extension) {
  const ir::Inst& inst = s[value];
  if (inst.op() != Op::convert_low || inst.reduction() != extension || !s.may_absorb(value)) return {};
  return inst[0];
}
std::optional<Value> signed_half(const Selector& s, Value value) { return extended_half(s, value, Op::sext); }
std::optional<Value> unsigned_half(const Selector& s, Value value) { return extended_half(s, value, Op::zext); }

// The two operands of a long instruction, which takes both from low halves or both from high ones.
struct Halves {
  Value first;
  Value second;
  Shape shape;
};

Halves halves(const Selector& s, Value a, Value b) {
  const Value first = whole_of(s, a, 1);
  const Value second = whole_of(s, b, 1);
  return first && second ? Halves{first, second, half_shape(s.type(a), true)} : Halves{a, b, half_shape(s.type(a))};
}

std::optional<Halves> long_product(const Selector& s, Value value, Op extension, std::string_view intrinsic) {
  const ir::Inst& inst = s[value];
  if ((inst.op() != Op::mul && inst.op() != Op::pure_intrinsic) || !s.can_fold(value)) return {};
  if (inst.op() == Op::mul) {
    const std::optional<Value> a = extended_half(s, inst[0], extension);
    const std::optional<Value> b = extended_half(s, inst[1], extension);
    return a && b ? std::optional(halves(s, *a, *b)) : std::nullopt;
  }
  const Span<const Value> factors = s.source.operands(inst);
  const Type narrow = inst.type().with_element(Type::integer(inst.type().element_bits() / 2));
  const bool is_product = s.source.module()[inst.global()].name.starts_with(intrinsic) && factors.size() == 2 &&
                          narrow.bits() == 64 && s.type(factors[0]) == narrow && s.type(factors[1]) == narrow;
  return is_product ? std::optional(halves(s, factors[0], factors[1])) : std::nullopt;
}
std::optional<Halves> signed_half_product(const Selector& s, Value value) {
  return long_product(s, value, Op::sext, "llvm.aarch64.neon.smull.");
}
std::optional<Halves> unsigned_half_product(const Selector& s, Value value) {
  return long_product(s, value, Op::zext, "llvm.aarch64.neon.umull.");
}

void accumulate(Selector& s, Opcode opcode, Value sum, Halves factors) {
  s.produce(opcode, sum, factors.first, factors.second, factors.shape);
}

void widen(Selector& s, Opcode opcode, Value a, Value b) {
  const Halves operands = halves(s, a, b);
  s.produce(opcode, operands.first, operands.second, operands.shape);
}

void widen_second(Selector& s, Opcode opcode, Value wide, Value narrow) {
  const Halves operand = halves(s, narrow, narrow);
  s.produce(opcode, wide, operand.first, operand.shape);
}

void widen_shifted(Selector& s, Opcode opcode, Value narrow, u32 count) {
  const Halves operand = halves(s, narrow, narrow);
  s.produce(opcode, operand.first, count, operand.shape);
}

// Shifts.

std::optional<u32> amount(const Selector& s, Value value) {
  const u64 count = s[value].bits();
  if (s.op(value) != Op::constant || count == 0 || count >= s.type(s.current()).element_bits()) return {};
  return count;
}

// A negative count shifts to the right, and only its lowest byte matters.
void shift_by_register(Selector& s, Opcode opcode, const ir::Inst& inst) {
  const bool is_left = inst.op() == Op::shl || inst.op() == Op::shl_all;
  VReg counts = s.vreg(inst[1]);
  if (!s.type(inst[1]).is_vector()) {
    counts = s.compute(inst.type(), DUP_B, is_left ? counts : s.compute(gpr, NEGW, counts));
  } else if (!is_left) {
    counts = s.compute(inst.type(), VNEG, counts, shape(s));
  }
  s.produce(opcode, inst[0], counts, shape(s));
}

// Comparisons.

std::optional<Value> tests_for_zero(const Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  const bool is_test = inst.op() == Op::lane_compare && inst.predicate() == Predicate::eq && s.is_constant(inst[1], 0);
  return is_test && s.can_fold(value) ? std::optional(inst[0]) : std::nullopt;
}

void test_bits(Selector& s, Value value) {
  if (s.op(value) == Op::bit_and && s.can_fold(value)) return s.produce(VCMTST, s[value][0], s[value][1], shape(s));
  s.produce(VCMTST, value, value, shape(s));
}

void compare(Selector& s, Opcode opcode, const ir::Inst& inst) {
  using enum Predicate;
  constexpr std::pair<Predicate, Opcode> with_zero[] = {
      {eq, VCMEQ0},     {sgt, VCMGT0},    {sge, VCMGE0},    {slt, VCMLT0},    {sle, VCMLE0},
      {f_oeq, VFCMEQ0}, {f_ogt, VFCMGT0}, {f_oge, VFCMGE0}, {f_olt, VFCMLT0}, {f_ole, VFCMLE0}};
  const Predicate predicate = inst.predicate();
  for (const auto& [known, short_form] : with_zero) {
    if (known == predicate && s.is_constant(inst[1], 0)) return s.produce(short_form, inst[0], shape(s));
    if (known == swapped(predicate) && s.is_constant(inst[0], 0)) return s.produce(short_form, inst[1], shape(s));
  }
  const bool is_less = predicate == slt || predicate == sle || predicate == ult || predicate == ule ||
                       predicate == f_olt || predicate == f_ole;
  s.produce(opcode, inst[is_less], inst[!is_less], shape(s));
}

// Gives each negative lane the weight of its bit, and adds the lanes up.
void gather_signs(Selector& s, Value vector) {
  const Type type = s.type(vector);
  const Shape lanes = lanewise_shape(type);
  VectorBytes weights = {};
  for (u32 lane = 0; lane < type.lanes(); ++lane) weights[lane << lane_log2(type)] = 1 << lane;
  const VReg mask = s.op(vector) == Op::lane_compare ? s.vreg(vector) : s.compute(type, VCMLT0, vector, lanes);
  VReg sum = s.compute(type, VAND, mask, vector_constant(s, weights, type.store_size()), byte_shape(type));
  if (type.lanes() == 2) sum = s.compute(fpr, VADDP, sum, sum, lanes);
  if (type.lanes() > 2) sum = s.compute(fpr, VADDV, sum, lanes);
  s.produce(UMOV_B, sum, 0);
}

// Floats.

std::optional<Lane> splat(const Selector& s, Value value) {
  return s.is_demanded(value) ? std::nullopt : repeated_lane(s, value);
}

void multiply_by_lane(Selector& s, Value a, Lane b) {
  s.produce(shape(s) == shape_2d ? VFMUL_D : VFMUL_S, a, b.vector, b.index, shape(s));
}

void multiply_add(Selector& s, Opcode opcode, Value sum, Value a, Value b) {
  if (!splat(s, b)) std::swap(a, b);
  const std::optional<Lane> lane = splat(s, b);
  if (!lane) return s.produce(opcode, sum, a, b, shape(s));
  const Opcode by_lane =
      shape(s) == shape_2d ? (opcode == VFMLA ? VFMLA_D : VFMLS_D) : (opcode == VFMLA ? VFMLA_S : VFMLS_S);
  s.produce(by_lane, sum, a, lane->vector, lane->index, shape(s));
}

#include "target/aarch64/select_vector.rules.inc"

// Conversions.

void truncate(Selector& s, Value wide) {
  const Type type = s.type(s.current());
  const ir::Inst& inst = s[wide];
  if ((inst.op() == Op::lshr_all || inst.op() == Op::ashr_all) && s.can_fold(wide) && s.op(inst[1]) == Op::constant &&
      s[inst[1]].bits() - 1 < type.element_bits())
    return s.produce(VSHRN, inst[0], s[inst[1]].bits(), half_shape(type));
  s.produce(VXTN, wide, half_shape(type));
}

void convert(Selector& s, const ir::Inst& inst) {
  const Op op = inst.reduction();
  const Type from = s.type(inst[0]);
  const Type to = inst.type();
  const bool is_signed = op == Op::sext || op == Op::sitofp || op == Op::fptosi || op == Op::fptosi_sat;
  const Halves half = halves(s, inst[0], inst[0]);
  switch (op) {
    case Op::zext:
    case Op::sext: return widen_shifted(s, is_signed ? VSSHLL : VUSHLL, inst[0], 0);
    case Op::trunc: return truncate(s, inst[0]);
    case Op::fpext: return s.produce(VFCVTL, half.first, half.shape);
    case Op::fptrunc: return s.produce(VFCVTN, inst[0], shape_2s);
    default: break;
  }
  const bool gives_float = to.element().is_float();
  const Opcode opcode = gives_float ? (is_signed ? VSCVTF : VUCVTF) : (is_signed ? VFCVTZS : VFCVTZU);
  if (from.element_bits() == to.element_bits()) return s.produce(opcode, inst[0], shape(s));
  if (from.element_bits() > to.element_bits())
    return s.produce(VXTN, s.compute(vec, opcode, inst[0], shape_2d), shape_2s);
  const VReg wide = gives_float ? s.compute(vec, is_signed ? VSSHLL : VUSHLL, half.first, 0, half.shape)
                                : s.compute(vec, VFCVTL, half.first, half.shape);
  s.produce(opcode, wide, shape_2d);
}

// The rest.

// Counts in bytes, and adds neighbours until the lanes are wide enough.
VReg count_ones(Selector& s, Value vector) {
  const Type type = s.type(vector);
  VReg counts = s.compute(type, VCNT, vector, bytes(s));
  for (u32 log2 = 0; log2 < lane_log2(type); ++log2) counts = s.compute(type, VUADDLP, counts, log2 * 2 + bytes(s));
  return counts;
}

VReg reverse_bits(Selector& s, Value vector) {
  constexpr Opcode byte_reversals[] = {VREV16, VREV32, VREV64};
  const Type type = s.type(vector);
  const VReg reversed = s.compute(type, VRBIT, vector, bytes(s));
  return lane_log2(type) == 0 ? reversed : s.compute(type, byte_reversals[lane_log2(type) - 1], reversed, bytes(s));
}

void select_from_table(Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  const Opcode opcode = vector_opcode(inst, s.type(inst[0]));
  switch (opcode) {
    case machine::generic::nop: internal_error("no instruction for '", inst.op(), "' on ", inst.type());
    case VAND:
    case VORR:
    case VEOR: return s.produce(opcode, inst[0], inst[1], bytes(s));
    case VBSL: return s.produce(opcode, inst[0], inst[1], inst[2], bytes(s));
    case VUSHL:
    case VSSHL: return shift_by_register(s, opcode, inst);
    case VCNT: return s.alias(value, count_ones(s, inst[0]));
    case VRBIT: return s.alias(value, reverse_bits(s, inst[0]));
    case VUMULL:
    case VSMULL: {
      const VReg first = s.compute(fpr, VXTN, inst[0], shape_2s);
      return s.produce(opcode, first, s.compute(fpr, VXTN, inst[1], shape_2s), shape_2s);
    }
    default:
      if (inst.op() == Op::lane_compare) return compare(s, opcode, inst);
      if (ir::info(inst.op()).operands == 1) return s.produce(opcode, inst[0], shape(s));
      return s.produce(opcode, inst[0], inst[1], shape(s));
  }
}

void reduce(Selector& s, const ir::Inst& inst) {
  const Value vector = s.source.operands(inst)[0];
  const Type type = s.type(vector);
  const VReg result = s.compute(fpr, reduction_opcode(inst.reduction(), type), vector, shape_of(type));
  s.alias(s.current(), extract_lane(s, inst.type(), result, 0));
}

}  // namespace

void select_vector(Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  switch (inst.op()) {
    case Op::load: return emit_load(s, load_opcode(inst.type()), s.vreg(value), value);
    case Op::store: return emit_store(s, store_opcode(s.type(inst[0])), s.use(inst[0]), value);
    case Op::bitcast: return s.alias(value, inst[0]);
    case Op::select: return select_choice(s, value);
    case Op::convert_low: return convert(s, inst);
    case Op::lane_signs: return gather_signs(s, inst[0]);
    case Op::reduce: return reduce(s, inst);
    case Op::shuffle: return s.alias(value, select_shuffle(s, inst));
    case Op::build_vector: return s.alias(value, build_vector(s, inst));
    case Op::insert_lane:
      return s.alias(value, insert_lane(s, inst.type(), s.vreg(inst[0]), inst[1], s[inst[2]].bits()));
    case Op::extract_lane: return s.alias(value, extract_lane(s, inst.type(), s.vreg(inst[0]), s[inst[1]].bits()));
    default:
      if (!select_vector_rules(s, value)) select_from_table(s, value);
  }
}

}  // namespace lathe::aarch64
