// Integers as operands: immediates, constants, and extension to 64 bits, which is often there already.
//
// `extension` states what the instructions that the rules choose leave above a narrow result. The two must agree.
#include "target/ppc64/select_scalar.h"

namespace lathe::ppc64 {
namespace {

using ir::Op;

u8 promised_extension(const ir::Param& param) {
  if (!param.original.is_void()) return 0;
  return param.has(ir::Param::zero_extend) ? with_zeros : param.has(ir::Param::sign_extend) ? with_sign : 0;
}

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
    case Op::argument: return promised_extension(s.source.signature.params[inst.payload()]);
    case Op::call:
    case Op::invoke: return promised_extension(s.source.call(inst).signature.results[0]);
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
    case Op::phi: return s.phi_extensions.empty() ? 0 : s.phi_extensions[value];
    default: return 0;
  }
}

u8 extension(const Selector& s, Value value, u32 depth) {
  const u32 bits = s.type(value).bits();
  if (bits == 64) return with_both;
  const u8 known = extension_by_operation(s, value, depth);
  return known == 0 || known == with_both || possible_bits(s, value, 1) >> (bits - 1) ? known : u8{with_both};
}

// Assumes that every phi is extended both ways, and strikes out what an argument contradicts. A function whose phis
// do not settle in a few rounds is not worth more.
void find_phi_extensions(Selector& s) {
  constexpr u32 max_rounds = 6;
  const ir::Function& source = s.source;
  s.phi_extensions.resize(source.insts.size(), with_both);
  for (u32 round = 0; round < max_rounds; ++round) {
    bool changed = false;
    for (const ir::BlockId block : source.order) {
      for (const ir::Edge& edge : source.edges(block)) {
        const Span<const Value> arguments = source.arguments(edge);
        for (u32 i = 0; i < arguments.size(); ++i) {
          const Value phi = source.phis(edge.target)[i];
          u8& known = s.phi_extensions[phi];
          if (known == 0 || !s.type(phi).is_integer() || s.type(phi) == ir::types::i1) continue;
          const u8 kept = known & extension(s, arguments[i], 2);
          changed |= kept != known;
          known = kept;
        }
      }
    }
    if (!changed) return;
  }
  s.phi_extensions.assign(source.insts.size(), 0);
}

}  // namespace

u64 possible_bits(const Selector& s, Value value, u32 depth) {
  const ir::Inst& inst = s[value];
  const u64 all = low_mask(inst.type().bits());
  if (inst.op() == Op::constant) return inst.bits();
  auto of = [&](u32 index) {
    return depth > 0 ? possible_bits(s, inst[index], depth - 1) : low_mask(s.type(inst[index]).bits());
  };
  auto has_count = [&] { return s.op(inst[1]) == Op::constant && s[inst[1]].bits() < inst.type().bits(); };
  switch (inst.op()) {
    case Op::zext:
    case Op::trunc: return of(0) & all;
    case Op::bit_and: return of(0) & of(1);
    case Op::bit_or:
    case Op::bit_xor: return of(0) | of(1);
    case Op::shl: return has_count() ? of(0) << s[inst[1]].bits() & all : all;
    case Op::lshr: return has_count() ? of(0) >> s[inst[1]].bits() : all;
    case Op::ctpop:
    case Op::ctlz:
    case Op::cttz: return 127;
    default: return all;
  }
}

u8 known_extension(Selector& s, Value value) {
  if (s.op(value) == Op::phi && s.is_optimizing() && s.phi_extensions.empty()) find_phi_extensions(s);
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
