#include "target/aarch64/vector_instructions.h"

namespace lathe::aarch64 {
namespace {

using ir::Op;
using ir::Predicate;
using ir::Type;
using machine::Opcode;
using machine::generic::nop;

// Those for `less` are those for `greater`, with the operands exchanged.
Opcode comparison_opcode(Predicate predicate) {
  switch (predicate) {
    case Predicate::eq: return VCMEQ;
    case Predicate::sgt:
    case Predicate::slt: return VCMGT;
    case Predicate::sge:
    case Predicate::sle: return VCMGE;
    case Predicate::ugt:
    case Predicate::ult: return VCMHI;
    case Predicate::uge:
    case Predicate::ule: return VCMHS;
    case Predicate::f_oeq: return VFCMEQ;
    case Predicate::f_ogt:
    case Predicate::f_olt: return VFCMGT;
    case Predicate::f_oge:
    case Predicate::f_ole: return VFCMGE;
    default: return nop;
  }
}

Opcode float_opcode(Op op) {
  switch (op) {
    case Op::fadd: return VFADD;
    case Op::fsub: return VFSUB;
    case Op::fmul: return VFMUL;
    case Op::fdiv: return VFDIV;
    case Op::fneg: return VFNEG;
    case Op::fabs: return VFABS;
    case Op::sqrt: return VFSQRT;
    case Op::fma:
    case Op::fmuladd: return VFMLA;
    case Op::minnum: return VFMINNM;
    case Op::maxnum: return VFMAXNM;
    case Op::minimum: return VFMIN;
    case Op::maximum: return VFMAX;
    case Op::floor: return VFRINTM;
    case Op::ceil: return VFRINTP;
    case Op::ftrunc: return VFRINTZ;
    case Op::rint: return VFRINTX;
    case Op::nearbyint: return VFRINTI;
    case Op::round: return VFRINTA;
    case Op::roundeven: return VFRINTN;
    default: return nop;
  }
}

Opcode integer_opcode(Op op, Type type) {
  const auto if_short = [&](Opcode opcode) { return type.element_bits() < 64 ? opcode : Opcode{nop}; };
  switch (op) {
    case Op::add: return VADD;
    case Op::sub: return VSUB;
    case Op::mul: return if_short(VMUL);
    case Op::umul_halves: return type.element_bits() == 64 ? Opcode{VUMULL} : Opcode{nop};
    case Op::smul_halves: return type.element_bits() == 64 ? Opcode{VSMULL} : Opcode{nop};
    case Op::shl:
    case Op::shl_all:
    case Op::lshr:
    case Op::lshr_all: return VUSHL;
    case Op::ashr:
    case Op::ashr_all: return VSSHL;
    case Op::smin: return if_short(VSMIN);
    case Op::smax: return if_short(VSMAX);
    case Op::umin: return if_short(VUMIN);
    case Op::umax: return if_short(VUMAX);
    case Op::uadd_sat: return VUQADD;
    case Op::sadd_sat: return VSQADD;
    case Op::usub_sat: return VUQSUB;
    case Op::ssub_sat: return VSQSUB;
    case Op::uaverage: return if_short(VURHADD);
    case Op::abs: return VABS;
    case Op::ctlz: return if_short(VCLZ);
    case Op::ctpop: return VCNT;
    case Op::bitreverse: return VRBIT;
    default: return nop;
  }
}

}  // namespace

// One double is better off as a scalar.
Opcode vector_opcode(const ir::Inst& inst, Type type) {
  const bool is_float = type.element().is_float();
  switch (inst.op()) {
    case Op::bit_and: return VAND;
    case Op::bit_or: return VORR;
    case Op::bit_xor: return VEOR;
    case Op::lane_select: return VBSL;
    case Op::lane_compare: return comparison_opcode(inst.predicate());
    default:
      return !is_float ? integer_opcode(inst.op(), type) : type.lanes() > 1 ? float_opcode(inst.op()) : Opcode{nop};
  }
}

Opcode reduction_opcode(Op op, Type type) {
  if (type.lanes() < 4) return nop;
  switch (op) {
    case Op::add: return VADDV;
    case Op::smin: return VSMINV;
    case Op::smax: return VSMAXV;
    case Op::umin: return VUMINV;
    case Op::umax: return VUMAXV;
    case Op::minnum: return VFMINNMV;
    case Op::maxnum: return VFMAXNMV;
    case Op::minimum: return VFMINV;
    case Op::maximum: return VFMAXV;
    default: return nop;
  }
}

// Rounding twice could give another result, so double words do not become floats.
bool has_vector_conversion(Op op, Type from, Type to) {
  const u32 before = from.element_bits();
  const u32 after = to.element_bits();
  if (from.lanes() == 1 || to.lanes() == 1) return false;
  switch (op) {
    case Op::zext:
    case Op::sext:
    case Op::fpext: return after == before * 2;
    case Op::trunc:
    case Op::fptrunc: return before == after * 2;
    case Op::sitofp:
    case Op::uitofp: return before >= 32 && before <= after;
    case Op::fptosi:
    case Op::fptoui: return after >= 32;
    case Op::fptosi_sat:
    case Op::fptoui_sat: return after == before;
    default: return false;
  }
}

bool is_plain_shuffle(const ir::Function& function, const ir::Inst& inst) {
  const Span<const i32> mask = function.mask(inst);
  const u32 given = function.type(inst[0]).lanes();
  if (given == mask.size()) return true;
  const i32 first = mask[0];
  if (first != 0 && (given < mask.size() || first != static_cast<i32>(mask.size()))) return false;
  for (u32 lane = 0; lane < mask.size(); ++lane)
    if (mask[lane] != first + static_cast<i32>(lane)) return false;
  return true;
}

}  // namespace lathe::aarch64
