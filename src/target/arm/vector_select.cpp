// Selects vector arithmetic, and hands the other vector operations on.
//
// The legaliser has left only operations that are one instruction each or nearly so, which vector_legality.h names.
// Many instructions can also extend, shift or invert an operand, which is looked for here.

#include "target/arm/vector_select.h"

#include "legalize/vector_builder.h"
#include "support/error.h"
#include "target/arm/vector_legality.h"

namespace lathe::arm {

using ir::Op;
using ir::Predicate;
using machine::Opcode;

namespace {

bool is_zero(const Selector& s, Value value) { return legalize::splat_constant(s.source, value) == 0; }

// The x of `xor x, -1`, or none.
Value inverted_operand(const Selector& s, Value value) {
  return s.op(value) == Op::bit_xor && s.is_constant(s[value][1], -1) ? s[value][0] : Value();
}

struct ConstantShift {
  Op op;
  Value operand;
  u32 amount;  // Not zero.
};

std::optional<ConstantShift> match_constant_shift(const Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  if (inst.op() < Op::shl_all || inst.op() > Op::ashr_all || s.op(inst[1]) != Op::constant) return std::nullopt;
  const u64 amount = s[inst[1]].bits();
  if (amount == 0 || amount >= inst.type().element_bits()) return std::nullopt;
  return ConstantShift{inst.op(), inst[0], static_cast<u32>(amount)};
}

std::optional<ConstantShift> match_foldable_shift(const Selector& s, Value value) {
  return s.can_fold(value) ? match_constant_shift(s, value) : std::nullopt;
}

// Selects one lane-wise operation.
class Arithmetic {
 public:
  Arithmetic(Selector& selector, Value value) : s(selector), value_(value), inst_(s[value]), type_(inst_.type()) {}

  VReg select();

 private:
  // `opcode` is for D registers.
  VReg emit(Opcode opcode, const OperandList& operands, bool is_unsigned = false) {
    return neon(s, form_for(type_, opcode), operands, lanes_of(type_, is_unsigned));
  }
  VReg emit_binary(Opcode opcode, Value a, Value b, bool is_unsigned = false) {
    return emit(opcode, {vector(s, a), vector(s, b)}, is_unsigned);
  }

  VReg try_accumulate(Value total, Value term, bool subtracts);
  VReg select_sum(Opcode opcode, bool subtracts);
  VReg select_logic(Opcode plain, Opcode inverting);
  VReg try_shift_and_insert(Value left, Value right);
  VReg select_xor();
  VReg select_shift();
  VReg select_comparison(Opcode opcode);
  VReg select_conversion(Opcode opcode);
  VReg count_ones();

  Selector& s;
  const Value value_;
  const ir::Inst& inst_;
  const ir::Type type_;
};

VReg Arithmetic::try_accumulate(Value total, Value term, bool subtracts) {
  if (is_product(s, term)) return select_product(s, term, total, subtracts);
  if (const auto shift = match_foldable_shift(s, term); shift && shift->op != Op::shl_all && !subtracts)
    return emit(VSRAid, {s.use(total), vector(s, shift->operand), number(shift->amount)}, shift->op == Op::lshr_all);
  return {};
}

VReg Arithmetic::select_sum(Opcode opcode, bool subtracts) {
  if (opcode == VSUBd && is_zero(s, inst_[0]) && type_.element_bits() < 64) return emit(VNEGd, {vector(s, inst_[1])});
  const u32 orders = subtracts ? 1 : 2;
  for (u32 first = 0; first < orders; ++first)
    if (const VReg result = try_accumulate(inst_[first], inst_[1 - first], subtracts)) return result;
  for (u32 first = 0; first < orders; ++first) {
    const std::optional<Extended> b = match_extension(s, inst_[1 - first]);
    if (!b) continue;
    const Lanes lanes = lanes_of(s.type(b->narrow), b->is_unsigned);
    if (const std::optional<Extended> a = match_extension(s, inst_[first]); a && a->is_unsigned == b->is_unsigned)
      return neon(s, subtracts ? VSUBL : VADDL, {vector(s, a->narrow), vector(s, b->narrow)}, lanes);
    return neon(s, subtracts ? VSUBW : VADDW, {vector(s, inst_[first]), vector(s, b->narrow)}, lanes);
  }
  return emit_binary(opcode, inst_[0], inst_[1]);
}

// `left | right`, where two shifts leave no gap: a rotation, or a funnel shift.
VReg Arithmetic::try_shift_and_insert(Value left, Value right) {
  const std::optional<ConstantShift> upper = match_constant_shift(s, left);
  const std::optional<ConstantShift> lower = match_foldable_shift(s, right);
  if (!upper || !lower || upper->op != Op::shl_all || lower->op != Op::lshr_all ||
      upper->amount + lower->amount != type_.element_bits())
    return {};
  return emit(VSRIid, {s.use(left), vector(s, lower->operand), number(lower->amount)});
}

VReg Arithmetic::select_logic(Opcode plain, Opcode inverting) {
  if (const VReg result = try_logic_with_immediate(s, inst_)) return result;
  for (const u32 first : {0, 1}) {
    const Value other = inst_[1 - first];
    if (const Value inverted = inverted_operand(s, other); inverted && s.is_in_block(other))
      return emit_binary(inverting, inst_[first], inverted);
    if (const VReg result = plain == VORRd ? try_shift_and_insert(inst_[first], other) : VReg()) return result;
  }
  return emit_binary(plain, inst_[0], inst_[1]);
}

VReg Arithmetic::select_xor() {
  const Value inverted = inverted_operand(s, value_);
  if (!inverted) return emit_binary(VEORd, inst_[0], inst_[1]);
  const ir::Inst& test = s[inverted];
  if (test.op() != Op::lane_compare || test.predicate() != Predicate::eq || !is_zero(s, test[1]))
    return emit(VMVNd, {vector(s, inverted)});
  if (s.op(test[0]) == Op::bit_and) return emit_binary(VTSTd, s[test[0]][0], s[test[0]][1]);
  return emit_binary(VTSTd, test[0], test[0]);
}

// By a register there is only a shift to the left, which takes each lane's low byte as signed.
VReg Arithmetic::select_shift() {
  const Op op = inst_.op();
  const bool is_left = op == Op::shl || op == Op::shl_all;
  const bool is_unsigned = op != Op::ashr && op != Op::ashr_all;
  if (const std::optional<ConstantShift> shift = match_constant_shift(s, value_)) {
    const std::optional<Extended> source = is_left ? match_extension(s, inst_[0]) : std::nullopt;
    if (!source || shift->amount * 2 > type_.element_bits())
      return emit(is_left ? VSHLid : VSHRid, {vector(s, inst_[0]), number(shift->amount)}, is_unsigned);
    const Lanes lanes = lanes_of(s.type(source->narrow), source->is_unsigned);
    if (shift->amount * 2 == type_.element_bits()) return neon(s, VSHLL_whole, {vector(s, source->narrow)}, lanes);
    return neon(s, VSHLL, {vector(s, source->narrow), number(shift->amount)}, lanes);
  }
  const bool is_uniform = !s.type(inst_[1]).is_vector();
  Operand amounts = is_uniform ? Operand::use(neon(s, form_for(type_, VDUPd), {s.use(inst_[1])})) : vector(s, inst_[1]);
  if (!is_left) amounts = Operand::use(neon(s, form_for(type_, VNEGd), {amounts}));
  return emit(VSHLd, {vector(s, inst_[0]), amounts}, is_unsigned);
}

Opcode comparison_with_zero(Predicate predicate) {
  switch (predicate) {
    case Predicate::eq: return VCEQZd;
    case Predicate::sgt: return VCGTZd;
    case Predicate::sge: return VCGEZd;
    case Predicate::slt: return VCLTZd;
    case Predicate::sle: return VCLEZd;
    case Predicate::f_oeq: return VCEQZFd;
    case Predicate::f_ogt: return VCGTZFd;
    case Predicate::f_oge: return VCGEZFd;
    case Predicate::f_olt: return VCLTZFd;
    case Predicate::f_ole: return VCLEZFd;
    default: return machine::generic::nop;
  }
}

VReg Arithmetic::select_comparison(Opcode opcode) {
  const Predicate predicate = inst_.predicate();
  for (const u32 first : {0, 1}) {
    const Opcode with_zero = comparison_with_zero(first ? ir::swapped(predicate) : predicate);
    if (with_zero != machine::generic::nop && is_zero(s, inst_[1 - first]))
      return emit(with_zero, {vector(s, inst_[first])});
  }
  using enum Predicate;
  const bool is_less = predicate == slt || predicate == sle || predicate == ult || predicate == ule ||
                       predicate == f_olt || predicate == f_ole;
  const bool is_unsigned = predicate == ugt || predicate == uge || predicate == ult || predicate == ule;
  return emit_binary(opcode, inst_[is_less], inst_[!is_less], is_unsigned);
}

VReg Arithmetic::select_conversion(Opcode opcode) {
  const Op op = inst_.reduction();
  if (opcode == VMOVL) {
    const VReg wide = neon(s, VMOVL, {vector(s, inst_[0])}, lanes_of(s.type(inst_[0]), op == Op::zext));
    return own_register(s, Operand::use(wide), is_quad(type_));
  }
  if (const auto shift = opcode == VMOVN ? match_foldable_shift(s, inst_[0]) : std::nullopt;
      shift && shift->op != Op::shl_all && shift->amount <= type_.element_bits())
    return emit(VSHRN, {vector(s, shift->operand), number(shift->amount)});
  return emit(opcode, {vector(s, inst_[0])}, op == Op::uitofp || op == Op::fptoui);
}

// Counts in each byte, and then adds neighbours.
VReg Arithmetic::count_ones() {
  VReg counts = neon(s, form_for(type_, VCNTd), {vector(s, inst_[0])});
  for (u32 size = 0; size < lanes_of(type_).size; ++size)
    counts = neon(s, form_for(type_, VPADDLd), {Operand::use(counts)}, {size, true});
  return counts;
}

VReg Arithmetic::select() {
  switch (inst_.op()) {
    case Op::bit_and: return select_logic(VANDd, VBICd);
    case Op::bit_or: return select_logic(VORRd, VORNd);
    case Op::bit_xor: return select_xor();
    case Op::lane_select: return emit(VBSLd, {s.use(inst_[0]), vector(s, inst_[1]), vector(s, inst_[2])});
    default: break;
  }
  const Opcode opcode = vector_opcode(s.subtarget.features, s.source, inst_);
  if (opcode == machine::generic::nop) internal_error("no instruction for '", inst_.op(), "' on ", type_);
  if (opcode == VSHLd) return select_shift();
  switch (inst_.op()) {
    case Op::add:
    case Op::fadd: return select_sum(opcode, false);
    case Op::sub:
    case Op::fsub: return select_sum(opcode, true);
    case Op::mul:
    case Op::fmul: return select_product(s, value_);
    case Op::fmuladd: return select_product(s, value_, inst_[2]);
    case Op::fma: return multiply(s, {opcode}, inst_[2], inst_[0], inst_[1]);
    case Op::umul_high:
    case Op::smul_high: return select_high_product(s, inst_);
    case Op::lane_compare: return select_comparison(opcode);
    case Op::convert_low: return select_conversion(opcode);
    case Op::ctpop: return count_ones();
    case Op::umin:
    case Op::umax:
    case Op::uadd_sat:
    case Op::usub_sat:
    case Op::uaverage: return emit_binary(opcode, inst_[0], inst_[1], true);
    default:
      if (ir::info(inst_.op()).operands == 1) return emit(opcode, {vector(s, inst_[0])});
      return emit_binary(opcode, inst_[0], inst_[1]);
  }
}

}  // namespace

std::optional<Extended> match_extension(const Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  if (inst.op() != Op::convert_low || !is_quad(inst.type())) return std::nullopt;
  if (inst.reduction() != Op::zext && inst.reduction() != Op::sext) return std::nullopt;
  return Extended{inst[0], inst.reduction() == Op::zext};
}

void select_vector(Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  switch (inst.op()) {
    case Op::load: return s.alias(value, select_vector_load(s, inst.type(), inst[0], inst.access().alignment()));
    case Op::store: return select_vector_store(s, inst[0], inst[1], inst.access().alignment());
    case Op::bitcast: return s.alias(value, inst[0]);
    case Op::select: return select_choice(s, value);
    case Op::shuffle: return select_shuffle(s, value);
    case Op::build_vector: return s.alias(value, select_build_vector(s, inst));
    case Op::insert_lane: return s.alias(value, select_insert_lane(s, inst));
    case Op::extract_lane: return s.alias(value, select_extract_lane(s, inst));
    default: return s.alias(value, Arithmetic(s, value).select());
  }
}

}  // namespace lathe::arm
