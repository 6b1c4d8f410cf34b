#include "target/x86_64/legality.h"

#include "support/error.h"
#include "target/x86_64/vector_instructions.h"

#include "target/x86_64/calling_convention.h"

namespace lathe::x86_64 {

using ir::Op;
using legalize::TypeSet;
namespace types = ir::types;

namespace {

constexpr TypeSet flag = {types::i1};
constexpr TypeSet words = {types::i32, types::i64};
constexpr TypeSet integers = words | TypeSet{types::i8, types::i16};
constexpr TypeSet pointer = {ir::Type::pointer(64)};
constexpr TypeSet sse_floats = {types::f32, types::f64};
constexpr TypeSet floats = sse_floats | TypeSet{types::f80};
constexpr TypeSet halves = {types::f16, types::bf16};
// Halves and fp128 live in xmm registers, which can only move them.
constexpr TypeSet scalars = flag | integers | pointer | floats | halves | TypeSet{types::f128};

legalize::Limits limits_for(Features features) {
  return {.word = types::i64,
          .widest_move = ir::Type::vector(types::i64, 2),
          .atomic_bits = features.has(Feature::cx16) ? 128U : 64U,
          .allows_misalignment = true};
}

}  // namespace

Legality::Legality(Features features) : legalize::Legality(limits_for(features)), features_(features) {
  allow_types(scalars);
  allow({Op::select}, scalars);
  allow_integers();
  allow_floats();
  allow_atomics(
      {ir::RmwOp::xchg, ir::RmwOp::add, ir::RmwOp::sub, ir::RmwOp::bit_and, ir::RmwOp::bit_or, ir::RmwOp::bit_xor});
}

void Legality::allow_integers() {
  allow({Op::bit_and, Op::bit_or, Op::bit_xor}, flag | integers);
  allow({Op::icmp}, flag | integers | pointer);
  allow({Op::add, Op::sub, Op::mul, Op::udiv, Op::sdiv, Op::urem, Op::srem}, integers);
  allow({Op::shl, Op::lshr, Op::ashr, Op::rotl, Op::rotr}, integers);
  allow({Op::uadd_overflow, Op::sadd_overflow, Op::usub_overflow, Op::ssub_overflow}, integers);
  allow({Op::bswap}, words | TypeSet{types::i16});
  allow({Op::umul_high, Op::smul_high, Op::umul_overflow, Op::smul_overflow}, words);
  allow({Op::fshl, Op::fshr, Op::ctlz, Op::cttz}, words);
  if (features_.has(Feature::popcnt)) allow({Op::ctpop}, words);
}

void Legality::allow_floats() {
  allow({Op::fadd, Op::fsub, Op::fmul, Op::fdiv, Op::sqrt, Op::fneg, Op::fabs, Op::fcmp}, floats);
  allow({Op::copysign}, sse_floats);
  if (features_.has(Feature::fma)) allow({Op::fma}, sse_floats);
  if (features_.has(Feature::sse4_1))
    allow({Op::floor, Op::ceil, Op::ftrunc, Op::rint, Op::nearbyint, Op::roundeven}, sse_floats);
  allow_conversion(Op::fpext, floats, floats);
  allow_conversion(Op::fptrunc, floats, floats);
  allow_conversion(Op::sitofp, words, floats);
  allow_conversion(Op::fptosi, floats, words);
  allow_conversion(Op::bitcast, integers, sse_floats | halves);
  allow_conversion(Op::bitcast, sse_floats | halves, integers);
}

bool Legality::can_return(const ir::Signature& signature) const {
  ResultPlacer placer;
  for (const ir::Param& result : signature.results)
    for (auto [part, count] = parts_of(result.type); count > 0; --count)
      if (placer.place(part) == machine::no_reg) return false;
  return true;
}

void Legality::check_vector_param(ir::Type type) const {
  const bool needs_zmm = type.bits() > 256 || type.lanes() > 32;
  if (needs_zmm && features_.has(Feature::avx512f)) unsupported("passing ", type, " with AVX-512");
}

bool Legality::has_vector_type(ir::Type type) const { return x86_64::has_vector_type(features_, type); }

bool Legality::has_vector_operation(const ir::Function& function, const ir::Inst& inst) const {
  return x86_64::has_vector_operation(features_, function, inst);
}

}  // namespace lathe::x86_64
