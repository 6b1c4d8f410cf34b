// Which instruction does each vector operation. Legality and selection read the same tables, so they cannot disagree.

#include "target/ppc64/vector_legality.h"

#include <algorithm>

namespace lathe::ppc64 {

using ir::Op;
using ir::Predicate;
using ir::Type;
using ir::Value;
using machine::Opcode;
using machine::generic::nop;
namespace types = ir::types;

namespace {

// For lanes of 8, 16, 32 and 64 bits. The last needs POWER8.
using ByWidth = std::array<Opcode, 4>;

ByWidth integer_opcodes(bool is_power8, const ir::Inst& inst) {
  switch (inst.op()) {
    case Op::add: return {VADDUBM, VADDUHM, VADDUWM, VADDUDM};
    case Op::sub: return {VSUBUBM, VSUBUHM, VSUBUWM, VSUBUDM};
    case Op::mul: return {nop, VMLADDUHM, is_power8 ? VMULUWM : VMSUMUHM, nop};
    case Op::umul_halves: return {nop, nop, nop, VMULOUW};
    case Op::smul_halves: return {nop, nop, nop, VMULOSW};
    case Op::shl:
    case Op::shl_all: return {VSLB, VSLH, VSLW, VSLD};
    case Op::lshr:
    case Op::lshr_all: return {VSRB, VSRH, VSRW, VSRD};
    case Op::ashr:
    case Op::ashr_all: return {VSRAB, VSRAH, VSRAW, VSRAD};
    case Op::rotl: return {VRLB, VRLH, VRLW, VRLD};
    case Op::smin: return {VMINSB, VMINSH, VMINSW, VMINSD};
    case Op::smax: return {VMAXSB, VMAXSH, VMAXSW, VMAXSD};
    case Op::umin: return {VMINUB, VMINUH, VMINUW, VMINUD};
    case Op::umax: return {VMAXUB, VMAXUH, VMAXUW, VMAXUD};
    case Op::uadd_sat: return {VADDUBS, VADDUHS, VADDUWS, nop};
    case Op::sadd_sat: return {VADDSBS, VADDSHS, VADDSWS, nop};
    case Op::usub_sat: return {VSUBUBS, VSUBUHS, VSUBUWS, nop};
    case Op::ssub_sat: return {VSUBSBS, VSUBSHS, VSUBSWS, nop};
    case Op::uaverage: return {VAVGUB, VAVGUH, VAVGUW, nop};
    case Op::ctpop: return is_power8 ? ByWidth{VPOPCNTB, VPOPCNTH, VPOPCNTW, VPOPCNTD} : ByWidth{};
    case Op::ctlz: return is_power8 ? ByWidth{VCLZB, VCLZH, VCLZW, VCLZD} : ByWidth{};
    case Op::lane_compare:
      if (inst.predicate() == Predicate::eq) return {VCMPEQUB, VCMPEQUH, VCMPEQUW, VCMPEQUD};
      if (inst.predicate() == Predicate::sgt) return {VCMPGTSB, VCMPGTSH, VCMPGTSW, VCMPGTSD};
      if (inst.predicate() == Predicate::ugt) return {VCMPGTUB, VCMPGTUH, VCMPGTUW, VCMPGTUD};
      return {};
    default: return {};
  }
}

struct FloatOpcodes {
  Opcode altivec = nop;
  Opcode vsx_single = nop;
  Opcode vsx_double = nop;
};

FloatOpcodes float_opcodes(const ir::Inst& inst) {
  switch (inst.op()) {
    case Op::fadd: return {VADDFP, XVADDSP, XVADDDP};
    case Op::fsub: return {VSUBFP, XVSUBSP, XVSUBDP};
    case Op::fmul: return {VMADDFP, XVMULSP, XVMULDP};
    case Op::fdiv: return {nop, XVDIVSP, XVDIVDP};
    case Op::sqrt: return {nop, XVSQRTSP, XVSQRTDP};
    case Op::fma:
    case Op::fmuladd: return {VMADDFP, XVMADDASP, XVMADDADP};
    case Op::fneg: return {nop, XVNEGSP, XVNEGDP};
    case Op::fabs: return {nop, XVABSSP, XVABSDP};
    case Op::copysign: return {nop, XVCPSGNSP, XVCPSGNDP};
    case Op::floor: return {VRFIM, XVRSPIM, XVRDPIM};
    case Op::ceil: return {VRFIP, XVRSPIP, XVRDPIP};
    case Op::ftrunc: return {VRFIZ, XVRSPIZ, XVRDPIZ};
    case Op::round: return {nop, XVRSPI, XVRDPI};
    case Op::rint: return {nop, XVRSPIC, XVRDPIC};
    case Op::lane_compare:
      if (inst.predicate() == Predicate::f_oeq) return {VCMPEQFP, XVCMPEQSP, XVCMPEQDP};
      if (inst.predicate() == Predicate::f_ogt) return {VCMPGTFP, XVCMPGTSP, XVCMPGTDP};
      if (inst.predicate() == Predicate::f_oge) return {VCMPGEFP, XVCMPGESP, XVCMPGEDP};
      return {};
    default: return {};
  }
}

struct Conversion {
  Op op;
  Type from;
  Type to;
  Opcode altivec;
  Opcode vsx;
};

constexpr Conversion conversions[] = {
    {Op::sitofp, types::i32, types::f32, VCFSX, XVCVSXWSP},   {Op::uitofp, types::i32, types::f32, VCFUX, XVCVUXWSP},
    {Op::fptosi, types::f32, types::i32, VCTSXS, XVCVSPSXWS}, {Op::fptoui, types::f32, types::i32, VCTUXS, XVCVSPUXWS},
    {Op::sitofp, types::i64, types::f64, nop, XVCVSXDDP},     {Op::uitofp, types::i64, types::f64, nop, XVCVUXDDP},
    {Op::fptosi, types::f64, types::i64, nop, XVCVDPSXDS},    {Op::fptoui, types::f64, types::i64, nop, XVCVDPUXDS},
    {Op::sitofp, types::i32, types::f64, nop, XVCVSXWDP},     {Op::uitofp, types::i32, types::f64, nop, XVCVUXWDP},
    {Op::fptosi, types::f64, types::i32, nop, XVCVDPSXWS},    {Op::fptoui, types::f64, types::i32, nop, XVCVDPUXWS},
    {Op::fpext, types::f32, types::f64, nop, XVCVSPDP},       {Op::fptrunc, types::f64, types::f32, nop, XVCVDPSP},
};

}  // namespace

bool has_vector_type(Features features, Type type) {
  if (!features.has(Feature::altivec) || !type.is_vector() || type.bits() != 128) return false;
  const Type lane = type.element();
  if (lane == types::i64 || lane == types::f64) return features.has(Feature::vsx);
  return lane == types::i8 || lane == types::i16 || lane == types::i32 || lane == types::f32;
}

Opcode vector_opcode(Features features, const ir::Function& function, const ir::Inst& inst) {
  const Type lane = function.type(inst[0]).element();
  const bool has_vsx = features.has(Feature::vsx);
  const bool is_power8 = features.has(Feature::power8_vector);
  if (inst.op() == Op::convert_low) {
    for (const Conversion& row : conversions)
      if (row.op == inst.reduction() && row.from == lane && row.to == inst.type().element())
        return has_vsx ? row.vsx : row.altivec;
    return nop;
  }
  if (lane.is_float()) {
    const FloatOpcodes row = float_opcodes(inst);
    // AltiVec knows no rounding mode, and raises no exception.
    if (!has_vsx) return function.is_strict ? Opcode{nop} : row.altivec;
    return lane == types::f32 ? row.vsx_single : row.vsx_double;
  }
  if (lane == types::i64 && !is_power8) return nop;
  return integer_opcodes(is_power8, inst)[floor_log2(lane.store_size())];
}

bool has_vector_operation(Features features, const ir::Function& function, const ir::Inst& inst) {
  auto is_foreign = [&](Type type) { return type.is_vector() && !has_vector_type(features, type); };
  const Span<const Value> operands = function.operands(inst);
  if (is_foreign(inst.type()) ||
      std::any_of(operands.begin(), operands.end(), [&](Value operand) { return is_foreign(function.type(operand)); }))
    return false;
  switch (inst.op()) {
    case Op::load:
    case Op::store: return inst.access().ordering == ir::Ordering::not_atomic;
    case Op::bitcast: return inst.type().is_vector() && function.type(inst[0]).is_vector();
    case Op::extract_lane:
    case Op::insert_lane: {
      const ir::Inst& lane = function[operands.back()];
      return lane.op() == Op::constant && lane.bits() < function.type(inst[0]).lanes();
    }
    case Op::lane_signs: return features.has(Feature::power8_vector);
    case Op::vector_constant:
    case Op::phi:
    case Op::freeze:
    case Op::select:
    case Op::va_arg:
    case Op::intrinsic:
    case Op::pure_intrinsic:
    case Op::shuffle:
    case Op::build_vector:
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor:
    case Op::lane_select: return true;
    default:
      return !inst.has_list() && !operands.empty() && function.type(inst[0]).is_vector() &&
             vector_opcode(features, function, inst) != nop;
  }
}

}  // namespace lathe::ppc64
