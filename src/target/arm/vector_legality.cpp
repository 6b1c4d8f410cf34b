// NEON's types and operations.
//
// NEON's float arithmetic flushes denormals to zero and gives only the default NaN. As in LLVM it is used all the
// same, except in a strict function: a vectoriser makes such code only where that is allowed. Vectors of doubles are
// only moved; their arithmetic is VFP's, lane by lane.

#include "target/arm/vector_legality.h"

#include <algorithm>

#include "target/arm/legality.h"

namespace lathe::arm {

using ir::Op;
using ir::Predicate;
using ir::Type;
using machine::Opcode;
using machine::generic::nop;
namespace types = ir::types;

namespace {

Opcode only_if(bool holds, Opcode opcode) { return holds ? opcode : Opcode{nop}; }

Opcode for_any_integers(Op op) {
  switch (op) {
    case Op::add: return VADDd;
    case Op::sub: return VSUBd;
    case Op::uadd_sat:
    case Op::sadd_sat: return VQADDd;
    case Op::usub_sat:
    case Op::ssub_sat: return VQSUBd;
    case Op::shl:
    case Op::lshr:
    case Op::ashr:
    case Op::shl_all:
    case Op::lshr_all:
    case Op::ashr_all: return VSHLd;
    case Op::ctpop: return VCNTd;
    default: return nop;
  }
}

// The operands may have to be exchanged.
Opcode comparison(Predicate predicate) {
  switch (predicate) {
    case Predicate::eq: return VCEQd;
    case Predicate::sgt:
    case Predicate::slt:
    case Predicate::ugt:
    case Predicate::ult: return VCGTd;
    case Predicate::sge:
    case Predicate::sle:
    case Predicate::uge:
    case Predicate::ule: return VCGEd;
    case Predicate::f_oeq: return VCEQFd;
    case Predicate::f_ogt:
    case Predicate::f_olt: return VCGTFd;
    case Predicate::f_oge:
    case Predicate::f_ole: return VCGEFd;
    default: return nop;
  }
}

Opcode for_narrow_integers(const ir::Inst& inst) {
  switch (inst.op()) {
    case Op::mul: return VMULd;
    case Op::umul_high:
    case Op::smul_high: return VMULL;
    case Op::smin:
    case Op::umin: return VMINd;
    case Op::smax:
    case Op::umax: return VMAXd;
    case Op::uaverage: return VRHADDd;
    case Op::abs: return VABSd;
    case Op::ctlz: return VCLZd;
    case Op::lane_compare: return comparison(inst.predicate());
    default: return for_any_integers(inst.op());
  }
}

Opcode for_floats(Features features, const ir::Inst& inst) {
  switch (inst.op()) {
    case Op::fadd: return VADDFd;
    case Op::fsub: return VSUBFd;
    case Op::fmul: return VMULFd;
    case Op::fmuladd: return VMLAFd;
    case Op::fma: return only_if(features.has(Feature::vfp4), VFMAFd);
    case Op::fneg: return VNEGFd;
    case Op::fabs: return VABSFd;
    case Op::minimum: return VMINFd;
    case Op::maximum: return VMAXFd;
    case Op::minnum: return only_if(inst.flags() & ir::flag::no_nans, VMINFd);
    case Op::maxnum: return only_if(inst.flags() & ir::flag::no_nans, VMAXFd);
    case Op::lane_compare: return comparison(inst.predicate());
    default: return nop;
  }
}

Opcode conversion(Op op, Type from, Type to) {
  switch (op) {
    case Op::zext:
    case Op::sext: return only_if(from.bits() == 64 && to.element_bits() == from.element_bits() * 2, VMOVL);
    case Op::trunc: return only_if(from.bits() == 128 && to.bits() == 64 && to.lanes() == from.lanes(), VMOVN);
    case Op::uitofp:
    case Op::sitofp: return only_if(to.element() == types::f32 && from == to.as_integer(), VCVT_to_floatd);
    case Op::fptoui:
    case Op::fptosi: return only_if(from.element() == types::f32 && to == from.as_integer(), VCVT_from_floatd);
    default: return nop;
  }
}

// Whether it takes a half of a Q register, or joins two D registers.
bool is_split_or_join(Span<const i32> mask, u32 operand_lanes) {
  const i32 count = static_cast<i32>(mask.size());
  for (i32 lane = 0; lane < count; ++lane)
    if (mask[lane] != mask[0] + lane) return false;
  return mask[0] == 0 || (mask[0] == count && mask.size() < operand_lanes);
}

}  // namespace

Opcode vector_opcode(Features features, const ir::Function& function, const ir::Inst& inst) {
  const Type operand = function.type(inst[0]);
  const bool has_floats = operand.element().is_float() || inst.type().element().is_float();
  if (has_floats && function.is_strict && inst.has(ir::OpInfo::rounds)) return nop;
  if (inst.op() == Op::convert_low) return conversion(inst.reduction(), operand, inst.type());
  if (has_floats) return operand.element() == types::f32 ? for_floats(features, inst) : Opcode{nop};
  if (operand.element_bits() < 64) return for_narrow_integers(inst);
  return inst.op() == Op::mul && operand.lanes() == 2 ? Opcode{VMULL} : for_any_integers(inst.op());
}

bool Legality::has_vector_type(Type type) const {
  if (!subtarget.has(Feature::neon) || !type.is_vector() || (type.bits() != 64 && type.bits() != 128)) return false;
  return legalize::TypeSet{types::i8, types::i16, types::i32, types::i64, types::f32, types::f64}.has(type.element());
}

bool Legality::has_vector_operation(const ir::Function& function, const ir::Inst& inst) const {
  const Span<const ir::Value> operands = function.operands(inst);
  if (inst.has(ir::OpInfo::leaf)) return has_type(inst.type());
  if (inst.op() == Op::intrinsic || inst.op() == Op::pure_intrinsic) return true;
  auto is_legal = [&](ir::Value operand) { return has_type(function.type(operand)); };
  if (!has_type(inst.type()) || !std::all_of(operands.begin(), operands.end(), is_legal)) return false;
  switch (inst.op()) {
    case Op::load:
    case Op::store: return inst.access().ordering == ir::Ordering::not_atomic;
    case Op::extract_lane:
    case Op::insert_lane: {
      const ir::Inst& lane = function[operands.back()];
      return lane.op() == Op::constant && lane.bits() < function.type(inst[0]).lanes();
    }
    case Op::shuffle:
      return inst.type() == function.type(inst[0]) ||
             is_split_or_join(function.mask(inst), function.type(inst[0]).lanes());
    case Op::phi:
    case Op::freeze:
    case Op::select:
    case Op::va_arg:
    case Op::bitcast:
    case Op::build_vector:
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor:
    case Op::lane_select: return true;
    default:
      return !inst.has_list() && !operands.empty() && function.type(inst[0]).is_vector() &&
             vector_opcode(subtarget.features, function, inst) != nop;
  }
}

}  // namespace lathe::arm
