#include "target/ppc64/legality.h"

#include "support/error.h"
#include "target/ppc64/vector_legality.h"

namespace lathe::ppc64 {

using ir::Op;
using legalize::TypeSet;
namespace types = ir::types;

namespace {

constexpr TypeSet flag = {types::i1};
constexpr TypeSet words = {types::i32, types::i64};
constexpr TypeSet integers = words | TypeSet{types::i8, types::i16};
constexpr TypeSet pointer = {ir::Type::pointer(64)};
constexpr TypeSet floats = {types::f32, types::f64};
constexpr TypeSet scalars = flag | integers | pointer | floats;

constexpr legalize::Limits target_limits = {
    .word = types::i64, .widest_move = types::i64, .atomic_bits = 64, .allows_misalignment = true};

}  // namespace

Legality::Legality(const Subtarget& subtarget) : legalize::Legality(target_limits), subtarget(subtarget) {
  allow_types(scalars);
  allow({Op::select}, scalars);
  if (subtarget.has(Feature::vsx)) {
    allow_types({types::f128});
    allow({Op::select}, {types::f128});
  }
  allow_integers();
  allow_floats();
  allow_atomics({ir::RmwOp::xchg, ir::RmwOp::add, ir::RmwOp::sub, ir::RmwOp::bit_and, ir::RmwOp::nand,
                 ir::RmwOp::bit_or, ir::RmwOp::bit_xor});
}

// Narrow types have the operations that do not mind what is above them, and those whose extension is often free.
void Legality::allow_integers() {
  allow({Op::bit_and, Op::bit_or, Op::bit_xor}, flag | integers);
  allow({Op::icmp}, flag | integers | pointer);
  allow({Op::add, Op::sub, Op::mul, Op::shl, Op::lshr, Op::ashr}, integers);
  allow({Op::udiv, Op::sdiv, Op::urem, Op::srem, Op::umul_high, Op::smul_high}, words);
  allow({Op::rotl, Op::rotr, Op::ctlz, Op::cttz}, words);
  allow({Op::bswap}, words | TypeSet{types::i16});
  if (subtarget.has(Feature::popcntd)) allow({Op::ctpop}, words);
}

void Legality::allow_floats() {
  allow({Op::fadd, Op::fsub, Op::fmul, Op::fdiv, Op::fma, Op::fneg, Op::fabs, Op::fcmp}, floats);
  if (subtarget.has(Feature::fsqrt)) allow({Op::sqrt}, floats);
  if (subtarget.has(Feature::fcpsgn)) allow({Op::copysign}, floats);
  if (subtarget.has(Feature::fprnd)) allow({Op::floor, Op::ceil, Op::ftrunc, Op::round}, floats);
  allow_conversion(Op::fpext, floats, floats);
  allow_conversion(Op::fptrunc, floats, floats);
  allow_conversion(Op::sitofp, words, floats);
  allow_conversion(Op::fptosi, floats, words);
  allow_conversion(Op::bitcast, words, floats);
  allow_conversion(Op::bitcast, floats, words);
  if (subtarget.has(Feature::fpcvt)) {
    allow_conversion(Op::uitofp, {types::i64}, floats);
    allow_conversion(Op::fptoui, floats, {types::i64});
  }
}

// LLVM passes 16-bit floats lane by lane, and 128-bit lanes in vector registers.
void Legality::check_vector_param(ir::Type type) const {
  const ir::Type lane = type.element();
  if ((lane.is_float() && lane.bits() == 16) || lane.bits() > 64)
    unsupported("an argument or a result of type ", type, " on PPC64");
}

bool Legality::has_vector_type(ir::Type type) const { return ppc64::has_vector_type(subtarget.features, type); }

bool Legality::has_vector_operation(const ir::Function& function, const ir::Inst& inst) const {
  return ppc64::has_vector_operation(subtarget.features, function, inst);
}

}  // namespace lathe::ppc64
