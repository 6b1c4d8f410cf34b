#include "target/hexagon/legality.h"

#include "support/error.h"
#include "target/hexagon/calling_convention.h"

namespace lathe::hexagon {

using ir::Op;
using legalize::TypeSet;
namespace types = ir::types;

Legality::Legality(Features features)
    : legalize::Legality(
          {.word = types::i64, .widest_move = types::i64, .atomic_bits = 64, .allows_misalignment = false}),
      features_(features) {
  constexpr TypeSet bit = {types::i1};
  constexpr TypeSet word = {types::i32};
  constexpr TypeSet words = {types::i32, types::i64};
  constexpr TypeSet integers = words | TypeSet{types::i8, types::i16};
  constexpr TypeSet pointer = {ir::Type::pointer(32)};
  constexpr TypeSet floats = {types::f32, types::f64};

  allow_types(bit | integers | pointer | floats);
  allow({Op::select}, bit | integers | pointer | floats);
  // A narrow type has only the operations that do not mind what is above it in its register.
  allow({Op::bit_and, Op::bit_or, Op::bit_xor}, bit | integers);
  allow({Op::add, Op::sub, Op::mul, Op::shl}, integers);
  allow({Op::icmp}, words | pointer);
  allow({Op::lshr, Op::ashr, Op::smin, Op::smax, Op::umin, Op::umax, Op::abs}, words);
  allow({Op::ctpop, Op::ctlz, Op::cttz, Op::bswap, Op::bitreverse}, words);
  allow({Op::umul_high, Op::smul_high, Op::rotl, Op::rotr, Op::fshl, Op::fshr}, word);

  allow({Op::fneg, Op::fabs, Op::fcmp}, floats);
  allow({Op::fadd, Op::fsub, Op::fmul, Op::fdiv, Op::fma}, {types::f32});
  if (features.has(Feature::v66)) allow({Op::fadd, Op::fsub}, floats);
  if (features.has(Feature::v67)) allow({Op::fmul}, floats);
  for (const Op op : {Op::fpext, Op::fptrunc}) allow_conversion(op, floats, floats);
  for (const Op op : {Op::sitofp, Op::uitofp, Op::bitcast}) allow_conversion(op, words, floats);
  for (const Op op : {Op::fptosi, Op::fptoui, Op::bitcast}) allow_conversion(op, floats, words);

  using enum ir::RmwOp;
  allow_atomics({xchg, add, sub, bit_and, bit_or, bit_xor});
}

// Results come back in r0 and r1, but of masks only one that has 8 lanes does.
bool Legality::can_return(const ir::Signature& signature) const {
  u64 words = 0;
  for (const ir::Param& result : signature.results) {
    if (result.type.element() == types::i1 && result.type.lanes() > 1 && result.type.lanes() != 8) return false;
    words += words_to_pass(result.type);
  }
  return words <= 2;
}

void Legality::check_vector_param(ir::Type type) const {
  if (features_.has(Feature::hvx) && type.bits() > 64) unsupported("HVX, for an argument or a result of type ", type);
}

}  // namespace lathe::hexagon
