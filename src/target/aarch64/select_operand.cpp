// Integers as operands: constants, the shifts and extensions that an instruction can absorb, and extension to a word,
// which is often there already.
//
// `bits_by_operation` states what the instructions that selection chooses leave above a narrow result. The two must
// agree. An instruction on 32 bits clears the upper half of its register, but a narrower operation may leave anything
// in the rest of the lower half.

#include <algorithm>

#include "machine/extensions.h"
#include "target/aarch64/selector.h"

namespace lathe::aarch64 {
namespace {

using ir::Op;

u32 bits_in_register(const Selector& s, Value value, u32 depth);

// A narrow constant with its top bit set may be taken as negative, unless a logical instruction has it as it is.
u32 bits_as_operand(const Selector& s, Value value, u32 depth, bool is_logical) {
  const ir::Inst& inst = s[value];
  const u32 width = inst.type().bits();
  if (inst.op() != Op::constant) return depth > 0 ? bits_in_register(s, value, depth - 1) : 64;
  const bool may_be_extended = (width == 8 || width == 16) && inst.signed_bits() < 0;
  return may_be_extended && !(is_logical && encode_bitmask(inst.bits(), 32)) ? 32 : std::bit_width(inst.bits());
}

u32 bits_by_operation(const Selector& s, const ir::Inst& inst, u32 depth) {
  const u32 width = inst.type().bits();
  const auto of = [&](u32 index) { return bits_as_operand(s, inst[index], depth, inst.op() != Op::select); };
  const auto count = [&]() -> u32 { return s.op(inst[1]) == Op::constant ? s[inst[1]].bits() % width : 0; };
  switch (inst.op()) {
    case Op::load: return width;
    case Op::extract_lane: return s.type(inst[0]).element_bits();
    case Op::icmp:
    case Op::fcmp: return 1;
    case Op::zext: return std::min(s.type(inst[0]).bits(), of(0));
    case Op::bit_and: return std::min(of(0), of(1));
    case Op::bit_or:
    case Op::bit_xor: return std::max(of(0), of(1));
    case Op::select: return std::max(of(1), of(2));
    case Op::shl: return width >= 32 && count() ? of(0) + count() : 64;
    case Op::lshr: return std::max(std::min(of(0), width), count()) - count();
    case Op::add: return width >= 32 ? std::max(of(0), of(1)) + 1 : 64;
    case Op::udiv: return of(0);
    case Op::urem: return of(1);
    case Op::umin: return std::min(of(0), of(1));
    case Op::bswap: return width;
    case Op::ctpop:
    case Op::ctlz:
    case Op::cttz: return 7;
    default: return 64;
  }
}

u32 bits_in_register(const Selector& s, Value value, u32 depth) {
  const ir::Inst& inst = s[value];
  switch (inst.op()) {
    case Op::constant: return std::bit_width(inst.bits());
    case Op::phi: return s.phi_bits.empty() ? 64 : s.phi_bits[value];
    case Op::trunc: {
      const u32 source = bits_as_operand(s, inst[0], depth, true);
      const bool fits = inst.flags() & ir::flag::no_unsigned_wrap && source <= s.type(inst[0]).bits();
      return fits ? std::min(source, inst.type().bits()) : source;
    }
    case Op::bitcast:
    case Op::reduce:
    case Op::pure_intrinsic: return 64;
    default:
      if (inst.op() != Op::load && (!inst.has(ir::OpInfo::floating) || inst.has(ir::OpInfo::leaf))) return 64;
      return std::min(bits_by_operation(s, inst, depth), inst.type().bits() == 64 ? 64U : 32U);
  }
}

void find_phi_bits(Selector& s) {
  s.phi_bits.resize(s.source.insts.size());
  for (const ir::BlockId block : s.source.order)
    for (const Value phi : s.source.phis(block)) s.phi_bits[phi] = s.type(phi).is_integer() ? s.type(phi).bits() : 64;
  const auto weaken = [&](Value phi, Value argument) {
    const u32 given = s.phi_bits[phi] == 64 ? 0 : bits_in_register(s, argument, 2);
    if (given <= s.phi_bits[phi]) return false;
    s.phi_bits[phi] = given <= 32 ? 32 : 64;
    return true;
  };
  if (!machine::settle_phis(s.source, weaken)) s.phi_bits.assign(s.phi_bits.size(), 64);
}

std::optional<u32> constant_count(const Selector& s, const ir::Inst& shift) {
  const ir::Inst& count = s[shift[1]];
  if (count.op() != Op::constant) return {};
  if (shift.op() == Op::mul) return std::has_single_bit(count.bits()) ? floor_log2(count.bits()) : std::optional<u32>();
  return count.bits() < shift.type().bits() ? count.bits() : std::optional<u32>();
}

// An extension, or a mask that amounts to one.
std::optional<Altered> extension(Selector& s, Value value, u32 shift) {
  const ir::Inst& inst = s[value];
  if (inst.op() != Op::bit_and && inst.op() != Op::zext && inst.op() != Op::sext) return {};
  u32 bits = s.type(inst[0]).bits();
  if (inst.op() == Op::bit_and) {
    const u64 mask = s.op(inst[1]) == Op::constant ? s[inst[1]].bits() : 0;
    bits = mask & (mask + 1) || std::bit_width(mask) == bits ? 0 : std::bit_width(mask);
  }
  if ((bits != 8 && bits != 16 && bits != 32) || !s.may_absorb(value)) return {};
  // These cost nothing as they are.
  if (inst.op() == Op::sext ? s.can_sink(inst[0]) : significant_bits(s, inst[0]) <= bits) return {};
  const auto kind = static_cast<Extend>(floor_log2(bits / 8) + (inst.op() == Op::sext ? 4 : 0));
  return Altered{inst[0], extended_by(kind, shift)};
}

}  // namespace

u32 significant_bits(Selector& s, Value value) {
  if (s.op(value) == Op::phi && s.is_optimizing() && s.phi_bits.empty()) find_phi_bits(s);
  return bits_in_register(s, value, s.is_optimizing() ? 3 : 1);
}

std::optional<i64> number(const Selector& s, Value value) {
  if (s.op(value) != Op::constant) return {};
  return s[value].signed_bits();
}

VReg constant(Selector& s, u64 bits) {
  if (bits <= 0xffff) return s.recipe(gpr, MOVZW, bits);
  return s.recipe(gpr, LOAD_IMMEDIATE, bits);
}

Operand or_zero(Selector& s, Value value) {
  return s.source.is_constant(value, 0) || s.op(value) == Op::undef ? zero_register : s.use(value);
}

VReg zero_extended(Selector& s, Value value) {
  const u32 bits = s.type(value).bits();
  if (bits >= 32 || significant_bits(s, value) <= bits) return s.vreg(value);
  return s.compute(gpr, ANDWri, value, *encode_bitmask(low_mask(bits), 32));
}

VReg sign_extended(Selector& s, Value value) {
  const ir::Type type = s.type(value);
  if (type.bits() >= 32 || s.op(value) == Op::sext || significant_bits(s, value) < type.bits()) return s.vreg(value);
  if (const auto known = number(s, value)) return constant(s, static_cast<u32>(*known));
  if (type == ir::types::i1) return s.compute(gpr, SBFXW, value, 0, 1);
  if (!s.can_sink(value)) return s.compute(gpr, type.bits() == 8 ? SXTBW : SXTHW, value);
  const VReg loaded = s.new_vreg(gpr);
  emit_load(s, signed_load_opcode(type, ir::types::i32), loaded, value);
  return loaded;
}

// A short shift to the left is free on most processors, so it may be done more than once.
std::optional<Altered> shifted(const Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  const bool is_left = inst.op() == Op::shl || inst.op() == Op::mul;
  if (!is_left && ((inst.op() != Op::lshr && inst.op() != Op::ashr) || inst.type().bits() < 32)) return {};
  const std::optional<u32> count = constant_count(s, inst);
  if (!count || !(is_left && *count <= 4 ? s.may_absorb(value) : s.can_fold(value))) return {};
  return Altered{inst[0], shifted_by(is_left ? Shift::lsl : inst.op() == Op::lshr ? Shift::lsr : Shift::asr, *count)};
}

std::optional<Altered> rotated(const Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  if (inst.op() != Op::rotl && inst.op() != Op::rotr) return shifted(s, value);
  const std::optional<u32> count = constant_count(s, inst);
  if (!count || !s.can_fold(value)) return {};
  return Altered{inst[0], shifted_by(Shift::ror, inst.op() == Op::rotr ? *count : -*count % inst.type().bits())};
}

std::optional<Altered> extended(Selector& s, Value value) {
  if (s.op(value) != Op::shl && s.op(value) != Op::mul) return extension(s, value, 0);
  const std::optional<u32> count = constant_count(s, s[value]);
  return count && *count <= 4 && s.may_absorb(value) ? extension(s, s[value][0], *count) : std::nullopt;
}

std::optional<i32> bitmask(const Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  if (inst.op() != Op::constant) return {};
  const std::optional<i32> fields = encode_bitmask(inst.bits(), inst.type().bits() == 64 ? 64 : 32);
  return fields || inst.type().bits() >= 32 ? fields : encode_bitmask(inst.signed_bits(), 32);
}

}  // namespace lathe::aarch64
