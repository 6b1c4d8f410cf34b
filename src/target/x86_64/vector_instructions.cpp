// The table of vector instructions, and what follows from it about legality.
//
// An entry names rows of the instruction table, and those say which features they need.

#include "target/x86_64/vector_instructions.h"

#include <algorithm>
#include <array>

#include "target/x86_64/encoding.h"

namespace lathe::x86_64 {

using namespace ir;
using machine::Opcode;
using machine::generic::nop;

namespace {

// For lanes of i8, i16, i32, i64, float and double.
using ByLane = std::array<VectorOpcode, 6>;

constexpr u32 lane_kind(Type type) { return floor_log2(type.element_bits() / 8) + (type.element().is_float() ? 2 : 0); }

#define RR(name) LATHE_SSE(name, rr)
#define RI(name) LATHE_SSE(name, ri)
#define FLOATS(form, name, tail)                               \
  {                                                            \
    {                                                          \
      {}, {}, {}, {}, form(name##S, tail), form(name##D, tail) \
    }                                                          \
  }

// By the lanes of the first operand that is a vector, or for lane_load of the result.
constexpr std::array<ByLane, op_count> operations = [] {
  std::array<ByLane, op_count> table;
  auto set = [&](Op op, const ByLane& opcodes) { table[static_cast<u8>(op)] = opcodes; };
  set(Op::add, {RR(PADDB), RR(PADDW), RR(PADDD), RR(PADDQ)});
  set(Op::sub, {RR(PSUBB), RR(PSUBW), RR(PSUBD), RR(PSUBQ)});
  set(Op::mul, {{{}, RR(PMULLW), RR(PMULLD)}});
  set(Op::umul_high, {{{}, RR(PMULHUW)}});
  set(Op::smul_high, {{{}, RR(PMULHW)}});
  set(Op::umul_halves, {{{}, {}, {}, RR(PMULUDQ)}});
  set(Op::smul_halves, {{{}, {}, {}, RR(PMULDQ)}});
  set(Op::uadd_sat, {RR(PADDUSB), RR(PADDUSW)});
  set(Op::sadd_sat, {RR(PADDSB), RR(PADDSW)});
  set(Op::usub_sat, {RR(PSUBUSB), RR(PSUBUSW)});
  set(Op::ssub_sat, {RR(PSUBSB), RR(PSUBSW)});
  set(Op::uaverage, {RR(PAVGB), RR(PAVGW)});
  set(Op::smin, {RR(PMINSB), RR(PMINSW), RR(PMINSD)});
  set(Op::smax, {RR(PMAXSB), RR(PMAXSW), RR(PMAXSD)});
  set(Op::umin, {RR(PMINUB), RR(PMINUW), RR(PMINUD)});
  set(Op::umax, {RR(PMAXUB), RR(PMAXUW), RR(PMAXUD)});
  set(Op::abs, {RR(PABSB), RR(PABSW), RR(PABSD)});
  set(Op::shl, {{{}, {}, LATHE_AVX(VPSLLVD, rr), LATHE_AVX(VPSLLVQ, rr)}});
  set(Op::lshr, {{{}, {}, LATHE_AVX(VPSRLVD, rr), LATHE_AVX(VPSRLVQ, rr)}});
  set(Op::ashr, {{{}, {}, LATHE_AVX(VPSRAVD, rr)}});
  set(Op::shl_all, {{{}, RR(PSLLW), RR(PSLLD), RR(PSLLQ)}});
  set(Op::lshr_all, {{{}, RR(PSRLW), RR(PSRLD), RR(PSRLQ)}});
  set(Op::ashr_all, {{{}, RR(PSRAW), RR(PSRAD)}});
  set(Op::pack_signed, {{{}, RR(PACKSSWB), RR(PACKSSDW)}});
  set(Op::pack_unsigned, {{{}, RR(PACKUSWB), RR(PACKUSDW)}});
  set(Op::lane_signs, {RR(PMOVMSKB), {}, RR(MOVMSKPS), RR(MOVMSKPD)});

  const VectorOpcode blend_bytes = LATHE_SSE(PBLENDVB, rr0);
  set(Op::lane_select, {blend_bytes, blend_bytes, LATHE_SSE(BLENDVPS, rr0), LATHE_SSE(BLENDVPD, rr0)});
  const VectorOpcode loads[] = {LATHE_AVX(VMASKMOVPS, rm), LATHE_AVX(VMASKMOVPD, rm)};
  const VectorOpcode stores[] = {LATHE_AVX(VMASKMOVPS, mr), LATHE_AVX(VMASKMOVPD, mr)};
  set(Op::lane_load, {{{}, {}, loads[0], loads[1], loads[0], loads[1]}});
  set(Op::lane_store, {{{}, {}, stores[0], stores[1], stores[0], stores[1]}});

  set(Op::fadd, FLOATS(LATHE_SSE, ADDP, rr));
  set(Op::fsub, FLOATS(LATHE_SSE, SUBP, rr));
  set(Op::fmul, FLOATS(LATHE_SSE, MULP, rr));
  set(Op::fdiv, FLOATS(LATHE_SSE, DIVP, rr));
  set(Op::sqrt, FLOATS(LATHE_SSE, SQRTP, r));
  set(Op::lane_compare, FLOATS(LATHE_SSE, CMPP, rri));
  for (const Op op : {Op::fma, Op::fmuladd}) set(op, FLOATS(LATHE_AVX, VFMADD231P, r));
  for (const Op op : {Op::floor, Op::ceil, Op::ftrunc, Op::rint, Op::nearbyint, Op::roundeven})
    set(op, FLOATS(LATHE_SSE, ROUNDP, ri));
  return table;
}();

constexpr ByLane equal = {RR(PCMPEQB), RR(PCMPEQW), RR(PCMPEQD), RR(PCMPEQQ)};
constexpr ByLane greater = {RR(PCMPGTB), RR(PCMPGTW), RR(PCMPGTD), RR(PCMPGTQ)};
constexpr ByLane shifts_by_constant[] = {
    {{{}, RI(PSLLW), RI(PSLLD), RI(PSLLQ)}},
    {{{}, RI(PSRLW), RI(PSRLD), RI(PSRLQ)}},
    {{{}, RI(PSRAW), RI(PSRAD)}},
};

struct Conversion {
  Op op;
  Type from;
  Type to;
  VectorOpcode opcode;
};

#define EXTENSIONS(from, to, letters) \
  {Op::sext, types::from, types::to, RR(PMOVSX##letters)}, { Op::zext, types::from, types::to, RR(PMOVZX##letters) }

constexpr Conversion conversions[] = {
    {Op::sitofp, types::i32, types::f32, RR(CVTDQ2PS)},
    {Op::sitofp, types::i32, types::f64, RR(CVTDQ2PD)},
    {Op::fptosi, types::f32, types::i32, RR(CVTTPS2DQ)},
    {Op::fptosi, types::f64, types::i32, RR(CVTTPD2DQ)},
    {Op::fpext, types::f32, types::f64, RR(CVTPS2PD)},
    {Op::fptrunc, types::f64, types::f32, RR(CVTPD2PS)},
    EXTENSIONS(i8, i16, BW),
    EXTENSIONS(i8, i32, BD),
    EXTENSIONS(i8, i64, BQ),
    EXTENSIONS(i16, i32, WD),
    EXTENSIONS(i16, i64, WQ),
    EXTENSIONS(i32, i64, DQ),
};

#undef EXTENSIONS
#undef FLOATS
#undef RI
#undef RR

VectorOpcode find_conversion(Op op, Type from, Type to) {
  for (const Conversion& conversion : conversions)
    if (conversion.op == op && conversion.from == from && conversion.to == to) return conversion.opcode;
  return {};
}

// CMPPS's immediate. Those from 8 on need AVX.
i32 comparison_code(Predicate predicate) {
  switch (predicate) {
    case Predicate::f_oeq: return 0;
    case Predicate::f_olt: return 1;
    case Predicate::f_ole: return 2;
    case Predicate::f_uno: return 3;
    case Predicate::f_une: return 4;
    case Predicate::f_uge: return 5;
    case Predicate::f_ugt: return 6;
    case Predicate::f_ord: return 7;
    case Predicate::f_ueq: return 8;
    case Predicate::f_one: return 12;
    default: return -1;
  }
}

VectorOpcode find_instruction(Features features, const Function& function, const Inst& inst, Type operand) {
  const u32 kind = lane_kind(operand);
  switch (inst.op()) {
    case Op::convert_low: return find_conversion(inst.reduction(), operand.element(), inst.type().element());
    case Op::lane_compare: {
      if (inst.predicate() == Predicate::eq) return equal[kind];
      if (inst.predicate() == Predicate::sgt) return greater[kind];
      const i32 code = comparison_code(inst.predicate());
      if (code < 0 || (code >= 8 && !features.has(Feature::avx))) return {};
      break;
    }
    case Op::shl_all:
    case Op::lshr_all:
    case Op::ashr_all:
      if (function.op(inst[1]) != Op::constant) break;
      return shifts_by_constant[static_cast<u8>(inst.op()) - static_cast<u8>(Op::shl_all)][kind];
    default: break;
  }
  return operations[static_cast<u8>(inst.op())][kind];
}

// Whether a shuffle that changes the number of lanes only takes a half of a register, or joins two.
bool is_split_or_join(Span<const i32> mask) {
  for (u32 i = 0; i < mask.size(); ++i)
    if (mask[i] != mask[0] + static_cast<i32>(i)) return false;
  return mask[0] >= 0 && mask[0] % mask.size() == 0;
}

}  // namespace

Opcode vector_opcode(Features features, const Function& function, const Inst& inst) {
  const Span<const Value> operands = function.operands(inst);
  const Type operand = operands.empty() || inst.op() == Op::lane_load ? inst.type() : function.type(operands[0]);
  if (!operand.is_vector()) return nop;
  const Opcode opcode =
      find_instruction(features, function, inst, operand).pick(is_wide(operand) || is_wide(inst.type()));
  return features.has_all(required_features[opcode]) ? opcode : Opcode{nop};
}

i32 control_byte(const Function& function, const Inst& inst) {
  // ROUNDPS: the low bits are the direction, 4 means that of MXCSR, and 8 suppresses the inexact exception.
  switch (inst.op()) {
    case Op::roundeven: return 8;
    case Op::floor: return 9;
    case Op::ceil: return 10;
    case Op::ftrunc: return 11;
    case Op::rint: return 4;
    case Op::nearbyint: return 12;
    case Op::lane_compare: return function.type(inst[0]).element().is_float() ? comparison_code(inst.predicate()) : -1;
    default: return -1;
  }
}

bool match_min_max(const Function& function, const Inst& select, MinMax& match) {
  const Inst& test = function[select[0]];
  if (test.op() != Op::lane_compare || test.predicate() != Predicate::f_olt) return false;
  const bool is_single = select.type().element() == types::f32;
  if (select[1] == test[0] && select[2] == test[1]) {
    match = {is_single ? LATHE_SSE(MINPS, rr) : LATHE_SSE(MINPD, rr), select[1], select[2]};
  } else if (select[1] == test[1] && select[2] == test[0]) {
    match = {is_single ? LATHE_SSE(MAXPS, rr) : LATHE_SSE(MAXPD, rr), select[1], select[2]};
  } else {
    return false;
  }
  return true;
}

bool has_vector_type(Features features, Type type) {
  if (type.bits() != 128 && !(is_wide(type) && features.has(Feature::avx))) return false;
  const Type lane = type.element();
  return lane == types::f32 || lane == types::f64 || (lane.is_integer() && lane.bits() >= 8 && lane.bits() <= 64);
}

bool has_vector_operation(Features features, const Function& function, const Inst& inst) {
  if (inst.has(OpInfo::leaf)) return true;
  switch (inst.op()) {
    case Op::phi:
    case Op::freeze:
    case Op::va_arg:
    case Op::intrinsic:
    case Op::pure_intrinsic:
    case Op::build_vector:
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor: return true;
    case Op::load:
    case Op::store: return inst.access().ordering == Ordering::not_atomic;
    case Op::select: return !function.type(inst[0]).is_vector();
    case Op::bitcast: return inst.type().is_vector() && function.type(inst[0]).is_vector();
    case Op::extract_lane:
    case Op::insert_lane: {
      const Inst& lane = function[function.operands(inst).back()];
      return lane.op() == Op::constant && lane.bits() < function.type(inst[0]).lanes();
    }
    case Op::shuffle: return inst.type() == function.type(inst[0]) || is_split_or_join(function.mask(inst));
    case Op::lane_select:
      if (MinMax match; match_min_max(function, inst, match)) return true;
      [[fallthrough]];
    default: return vector_opcode(features, function, inst) != nop;
  }
}

}  // namespace lathe::x86_64
