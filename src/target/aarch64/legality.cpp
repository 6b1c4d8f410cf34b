#include "target/aarch64/legality.h"

#include <algorithm>

#include "target/aarch64/vector_instructions.h"

namespace lathe::aarch64 {

using ir::Op;
using ir::RmwOp;
using ir::Type;
using legalize::TypeSet;
namespace types = ir::types;

namespace {

constexpr TypeSet flag = {types::i1};
constexpr TypeSet words = {types::i32, types::i64};
constexpr TypeSet integers = words | TypeSet{types::i8, types::i16};
constexpr TypeSet pointer = {Type::pointer(64)};
constexpr TypeSet floats = {types::f32, types::f64};
constexpr TypeSet halves = {types::f16, types::bf16};

legalize::Limits limits_for(Features features) {
  const bool allows_misalignment = !features.has(Feature::strict_align);
  const bool copies_vectors = features.has(Feature::neon) && allows_misalignment;
  return {.word = types::i64,
          .widest_move = copies_vectors ? Type::vector(types::i64, 2) : types::i64,
          .atomic_bits = 128,
          .allows_misalignment = allows_misalignment,
          .moves_pairs = true,
          .promotes_short_vectors = true};
}

}  // namespace

Legality::Legality(const Features& features) : legalize::Legality(limits_for(features)), features_(features) {
  allow_integers();
  if (features.has(Feature::fp_armv8)) allow_floats();
  allow_atomics({RmwOp::xchg, RmwOp::add, RmwOp::sub, RmwOp::bit_and, RmwOp::bit_or, RmwOp::bit_xor});
  if (features.has(Feature::lse)) allow_atomics({RmwOp::smax, RmwOp::smin, RmwOp::umax, RmwOp::umin});
}

// Narrow types have the operations that do not mind what is above them, and those whose extension is often free.
void Legality::allow_integers() {
  allow_types(flag | integers | pointer);
  allow({Op::select, Op::icmp}, flag | integers | pointer);
  allow({Op::bit_and, Op::bit_or, Op::bit_xor}, flag | integers);
  allow({Op::add, Op::sub, Op::mul, Op::shl, Op::lshr, Op::ashr}, integers);
  allow({Op::udiv, Op::sdiv, Op::urem, Op::srem, Op::smin, Op::smax, Op::umin, Op::umax, Op::abs}, words);
  allow({Op::rotl, Op::rotr, Op::fshl, Op::fshr, Op::ctlz, Op::cttz, Op::bitreverse}, words);
  allow({Op::uadd_overflow, Op::sadd_overflow, Op::usub_overflow, Op::ssub_overflow}, words);
  allow({Op::umul_high, Op::smul_high}, {types::i64});
  allow({Op::bswap}, words | TypeSet{types::i16});
  if (features_.has(Feature::neon)) allow({Op::ctpop}, words);
}

// Halves and fp128 live in vector registers, where calls want them. The first compute as floats, the last by libgcc.
void Legality::allow_floats() {
  const TypeSet held = floats | halves | TypeSet{types::f128};
  allow_types(held);
  allow({Op::select}, held);
  allow({Op::fadd, Op::fsub, Op::fmul, Op::fdiv, Op::fma, Op::fmuladd, Op::fneg, Op::fabs, Op::sqrt, Op::fcmp}, floats);
  allow({Op::minnum, Op::maxnum, Op::minimum, Op::maximum}, floats);
  allow({Op::floor, Op::ceil, Op::ftrunc, Op::rint, Op::nearbyint, Op::round, Op::roundeven}, floats);
  if (features_.has(Feature::neon)) allow({Op::copysign}, floats);

  const TypeSet convertible = floats | TypeSet{types::f16};
  for (const Op op : {Op::fpext, Op::fptrunc}) allow_conversion(op, convertible, convertible);
  for (const Op op : {Op::sitofp, Op::uitofp}) allow_conversion(op, words, floats);
  for (const Op op : {Op::fptosi, Op::fptoui, Op::fptosi_sat, Op::fptoui_sat}) allow_conversion(op, floats, words);
  allow_conversion(Op::bitcast, integers, floats | halves);
  allow_conversion(Op::bitcast, floats | halves, integers);
}

bool Legality::has_vector_type(Type type) const {
  if (!features_.has(Feature::neon) || (type.bits() != 64 && type.bits() != 128)) return false;
  return (integers | floats).has(type.element());
}

bool Legality::has_reduction(Op op, Type type) const { return reduction_opcode(op, type) != machine::generic::nop; }

bool Legality::has_vector_operation(const ir::Function& function, const ir::Inst& inst) const {
  const auto is_foreign = [&](Type type) { return type.is_vector() && !has_vector_type(type); };
  const Span<const ir::Value> operands = function.operands(inst);
  const auto has_foreign_type = [&](ir::Value operand) { return is_foreign(function.type(operand)); };
  if (is_foreign(inst.type()) || std::any_of(operands.begin(), operands.end(), has_foreign_type)) return false;
  const Type first = operands.empty() ? Type() : function.type(operands[0]);
  switch (inst.op()) {
    case Op::load:
    case Op::store: return inst.access().ordering == ir::Ordering::not_atomic;
    case Op::bitcast: return inst.type().is_vector() && first.is_vector();
    case Op::extract_lane:
    case Op::insert_lane: {
      const ir::Inst& lane = function[operands.back()];
      return lane.op() == Op::constant && lane.bits() < first.lanes();
    }
    case Op::shuffle: return is_plain_shuffle(function, inst);
    case Op::reduce: return operands.size() == 1 && has_reduction(inst.reduction(), first);
    case Op::lane_signs: return first.lanes() <= 8;
    case Op::select: return !first.is_vector();
    case Op::convert_low: return has_vector_conversion(inst.reduction(), first, inst.type());
    case Op::vector_constant:
    case Op::phi:
    case Op::freeze:
    case Op::va_arg:
    case Op::intrinsic:
    case Op::pure_intrinsic:
    case Op::build_vector: return true;
    default: return !inst.has_list() && first.is_vector() && vector_opcode(inst, first) != machine::generic::nop;
  }
}

}  // namespace lathe::aarch64
