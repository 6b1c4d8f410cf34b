#include "target/arm/legality.h"

#include "support/error.h"
#include "target/arm/calling_convention.h"

namespace lathe::arm {

using ir::Op;
using ir::Type;
using legalize::TypeSet;
namespace types = ir::types;

namespace {

constexpr TypeSet flag = {types::i1};
constexpr TypeSet word = {types::i32};
constexpr TypeSet integers = word | TypeSet{types::i8, types::i16};
constexpr TypeSet pointer = {Type::pointer(32)};

legalize::Limits limits_of(const Subtarget& subtarget) {
  const bool allows_misalignment = !subtarget.has(Feature::strict_align);
  return {.word = types::i32,
          .widest_move = subtarget.has(Feature::neon) && allows_misalignment ? Type::vector(types::i8, 16) : types::i32,
          .atomic_bits = subtarget.has(Feature::mclass) ? 32U : 64U,
          .allows_misalignment = allows_misalignment,
          .promotes_short_vectors = true};
}

}  // namespace

Legality::Legality(const Subtarget& subtarget) : legalize::Legality(limits_of(subtarget)), subtarget(subtarget) {
  allow_integers();
  if (subtarget.has(Feature::vfp2)) allow_floats();
  allow_atomics({ir::RmwOp::xchg, ir::RmwOp::add, ir::RmwOp::sub, ir::RmwOp::bit_and, ir::RmwOp::nand,
                 ir::RmwOp::bit_or, ir::RmwOp::bit_xor});
}

// Narrow types have the operations that do not mind what is above them, and those whose extension is often free.
void Legality::allow_integers() {
  allow_types(flag | integers | pointer);
  allow({Op::select, Op::icmp}, flag | integers | pointer);
  allow({Op::bit_and, Op::bit_or, Op::bit_xor}, flag | integers);
  allow({Op::add, Op::sub, Op::mul, Op::shl, Op::lshr, Op::ashr}, integers);
  allow({Op::umul_high, Op::smul_high, Op::rotl, Op::rotr, Op::fshl, Op::fshr}, word);
  allow({Op::uadd_overflow, Op::sadd_overflow, Op::usub_overflow, Op::ssub_overflow}, word);
  allow({Op::ctlz, Op::cttz, Op::bitreverse}, word);
  allow({Op::bswap}, word | TypeSet{types::i16});
  if (subtarget.has(Feature::hwdiv)) allow({Op::udiv, Op::sdiv, Op::urem, Op::srem}, word);
  if (subtarget.has(Feature::dsp)) allow({Op::sadd_sat, Op::ssub_sat}, word);
}

void Legality::allow_floats() {
  const bool has_doubles = subtarget.has(Feature::fp64);
  const TypeSet floats = has_doubles ? TypeSet{types::f32, types::f64} : TypeSet{types::f32};
  allow_types(floats);
  allow({Op::select, Op::fadd, Op::fsub, Op::fmul, Op::fdiv, Op::fneg, Op::fabs, Op::sqrt, Op::fcmp}, floats);
  if (subtarget.has(Feature::vfp4)) allow({Op::fma}, floats);
  for (const Op op : {Op::fpext, Op::fptrunc}) allow_conversion(op, floats, floats);
  for (const Op op : {Op::sitofp, Op::uitofp}) allow_conversion(op, word, floats);
  for (const Op op : {Op::fptosi, Op::fptoui, Op::fptosi_sat, Op::fptoui_sat}) allow_conversion(op, floats, word);
  allow_conversion(Op::bitcast, word, {types::f32});
  allow_conversion(Op::bitcast, {types::f32}, word);
  if (!has_doubles) return;
  allow({Op::join_words}, {types::f64});
  allow({Op::word_of}, word);
}

// LLVM passes 16-bit floats in ways that depend on the number of lanes.
void Legality::check_vector_param(Type type) const {
  if (type.element().is_float() && type.element_bits() == 16)
    unsupported("an argument or a result of type ", type, " on ARM");
}

bool Legality::can_return(const ir::Signature& signature) const {
  const Convention convention(subtarget, signature);
  ResultPlacer placer(convention);
  for (const ir::Param& result : signature.results) {
    const auto [type, count] = parts_of(result.type);
    ir::Param part{.type = type, .original = result.type};
    for (u32 i = 0; i < count; ++i) {
      part.part = i % 2;
      if (placer.place(part) == machine::no_reg) return false;
    }
  }
  return true;
}

}  // namespace lathe::arm
