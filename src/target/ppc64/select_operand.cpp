// Integers as operands: immediates, constants, and extension to 64 bits, which is often there already.
//
// `extension` states what the instructions that the rules choose leave above a narrow result. The two must agree.
#include "target/ppc64/select_scalar.h"

namespace lathe::ppc64 {
namespace {

using ir::Op;

u8 extension(const Selector& s, Value value, u32 depth);

u8 extension_by_operation(const Selector& s, Value value, u32 depth) {
  const ir::Inst& inst = s[value];
  auto of = [&](u32 index) -> u8 { return depth > 0 ? extension(s, inst[index], depth - 1) : 0; };
  auto is_negative = [&](u32 index) { return s.op(inst[index]) == Op::constant && s[inst[index]].signed_bits() < 0; };
  auto unless_wrapped = [&] {
    return (inst.flags() & ir::flag::no_unsigned_wrap ? with_zeros : 0) |
           (inst.flags() & ir::flag::no_signed_wrap ? with_sign : 0);
  };
  switch (inst.op()) {
    case Op::constant: return with_sign;
    case Op::argument: return machine::promised_extension(s.source.signature.params[inst.payload()]);
    case Op::call:
    case Op::invoke: return machine::promised_extension(s.source.call(inst).signature.results[0]);
    case Op::load: return inst.access().ordering == ir::Ordering::not_atomic ? with_zeros : 0;
    case Op::zext:
    case Op::ctpop:
    case Op::ctlz: return with_both;
    case Op::sext:
    case Op::ashr: return with_sign;
    case Op::lshr:
    case Op::rotl:
    case Op::rotr: return with_zeros;
    case Op::shl: return inst.type().bits() == 32 ? with_zeros : 0;
    case Op::add:
    case Op::sub: return unless_wrapped() ? unless_wrapped() & of(0) & of(1) : 0;
    case Op::bit_and:
      if (s.op(inst[1]) == Op::constant) return is_negative(1) && inst.type().bits() == 32 ? 0 : with_zeros;
      return (of(0) | of(1)) & with_zeros;
    case Op::bit_or:
    case Op::bit_xor: return is_negative(0) || is_negative(1) ? 0 : of(0) & of(1);
    case Op::select: return of(1) & of(2);
    case Op::trunc: {
      const bool fits = fits_unsigned(possible_bits(s, inst[0]), inst.type().bits());
      return (unless_wrapped() | (fits ? with_zeros : 0)) & of(0);
    }
    case Op::phi: return s.phi_extensions[value];
    default: return 0;
  }
}

u8 extension(const Selector& s, Value value, u32 depth) {
  const u32 bits = s.type(value).bits();
  if (bits == 64) return with_both;
  const u8 known = extension_by_operation(s, value, depth);
  return known == 0 || known == with_both || possible_bits(s, value, 1) >> (bits - 1) ? known : u8{with_both};
}

}  // namespace

u8 known_extension(Selector& s, Value value) {
  if (s.op(value) == Op::phi) s.phi_extensions.find(s, [&](Value argument) { return extension(s, argument, 2); });
  return extension(s, value, 2);
}

std::optional<i32> imm(const Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  if (inst.op() != Op::constant || inst.type().is_float() || !fits_signed(inst.signed_bits(), 16)) return {};
  return static_cast<i32>(inst.type() == ir::types::i1 ? inst.bits() : inst.signed_bits());
}

VReg constant(Selector& s, u64 bits) { return s.recipe(gpr, fits_signed(bits, 16) ? LI : LOAD_IMMEDIATE, bits); }

VReg zero_extended(Selector& s, Value value) {
  const u32 bits = s.type(value).bits();
  if (bits == 1) return as_number(s, value);
  if (known_extension(s, value) & with_zeros) return s.vreg(value);
  if (s.op(value) == Op::constant) return constant(s, s[value].bits());
  return s.compute(gpr, RLDICL, value, 0, 64 - bits);
}

VReg sign_extended(Selector& s, Value value) {
  const u32 bits = s.type(value).bits();
  if (bits == 1) return s.compute(gpr, NEG, as_number(s, value));
  if (known_extension(s, value) & with_sign) return s.vreg(value);
  return s.compute(gpr, bits == 8 ? EXTSB : bits == 16 ? EXTSH : EXTSW, value);
}

}  // namespace lathe::ppc64
