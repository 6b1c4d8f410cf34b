// The forms in which a scalar can be an operand: an immediate, memory, a constant's recipe, an extended register.
#include "machine/extensions.h"
#include "target/x86_64/select_scalar.h"

namespace lathe::x86_64 {
namespace {

using ir::Op;

Address constant_address(Selector& s, Span<const u64> words, u32 size) {
  u8 bytes[16] = {};
  for (u32 i = 0; i < size && i / 8 < words.size(); ++i) bytes[i] = words[i / 8] >> i % 8 * 8;
  return pool_address(s, {bytes, size}, size);
}

// The rules keep this true: each of these operations on an i32 ends in an instruction that writes 32 bits, and each
// narrower load, `lshr` or mask leaves zeros above the value.
bool leaves_zeros(const Selector& s, Value value, u32 depth) {
  const ir::Inst& inst = s[value];
  const bool is_32_bit = inst.type().bits() == 32;
  auto operand_does = [&](u32 index) { return depth > 0 && leaves_zeros(s, inst[index], depth - 1); };
  switch (inst.op()) {
    case Op::constant:
    case Op::load:
    case Op::zext:
    case Op::lshr:
    case Op::udiv:
    case Op::urem: return true;
    case Op::add:
    case Op::sub:
    case Op::mul:
    case Op::sdiv:
    case Op::srem:
    case Op::bit_or:
    case Op::bit_xor:
    case Op::shl:
    case Op::ashr:
    case Op::rotl:
    case Op::rotr:
    case Op::fshl:
    case Op::fshr:
    case Op::umul_high:
    case Op::smul_high:
    case Op::ctpop:
    case Op::ctlz:
    case Op::cttz:
    case Op::bswap:
    case Op::sext: return is_32_bit;
    case Op::bit_and: return is_32_bit || operand_does(1) || operand_does(0);
    case Op::select: return is_32_bit || (inst.type() != ir::types::i1 && operand_does(1) && operand_does(2));
    case Op::trunc:
      return (inst.flags() & ir::flag::no_unsigned_wrap) && (s.type(inst[0]).bits() == 64 || operand_does(0));
    case Op::phi: return !s.clean_phis.empty() && s.clean_phis[value];
    default: return false;
  }
}

void find_clean_phis(Selector& s) {
  s.clean_phis.resize(s.source.insts.size(), true);
  const auto weaken = [&](Value phi, Value argument) {
    if (!s.clean_phis[phi] || s.type(phi).bits() > 32 || leaves_zeros(s, argument, 2)) return false;
    s.clean_phis[phi] = false;
    return true;
  };
  if (!machine::settle_phis(s.source, weaken)) s.clean_phis.assign(s.clean_phis.size(), false);
}

}  // namespace

std::optional<Memory> mem(const Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  const bool is_pooled = inst.op() == Op::constant && inst.type().is_float() && inst.bits() != 0;
  if (is_pooled || s.can_sink(value)) return Memory{value};
  const bool is_pointer_cast = inst.op() == Op::bitcast && s.rule_type(value) == ir::types::i64;
  if (is_pointer_cast && s.can_fold(value) && s.can_sink(inst[0])) return Memory{inst[0]};
  return {};
}

Address address(Selector& s, Memory memory) {
  const ir::Inst& inst = s[memory.value];
  if (inst.op() == Op::load) return address(s, inst[0]);
  const u64 bits = inst.bits();
  return constant_address(s, {&bits, 1}, inst.type().bits() <= 32 ? 4 : 8);
}

std::optional<i32> imm(const Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  if (inst.op() != Op::constant || inst.type().is_float()) return {};
  const i64 number = inst.type() == ir::types::i1 ? inst.bits() : inst.signed_bits();
  if (!fits_signed(number, 32)) return {};
  return static_cast<i32>(number);
}

VReg constant(Selector& s, u64 bits) {
  if (fits_unsigned(bits, 32)) return s.recipe(gpr32, MOV32ri, static_cast<i32>(bits));
  return s.recipe(gpr64, fits_signed(bits, 32) ? MOV64ri32 : MOV64ri, bits);
}

VReg materialize_scalar(Selector& s, Value leaf) {
  const ir::Inst& inst = s[leaf];
  const ir::Type type = inst.type();
  const bool is_wide = inst.op() == Op::wide_constant;
  const u64 bits = inst.op() == Op::constant ? inst.bits() : 0;
  if (!type.is_float()) return constant(s, bits);
  if (!is_wide && bits == 0) return s.recipe(type, V_SET0);
  const Address from = is_wide ? constant_address(s, s.source.wide_words(inst), 16) : address(s, Memory{leaf});
  const machine::Opcode load = is_wide ? MOVAPSrm : type.bits() == 64 ? MOVSDrm : MOVSSrm;
  return from.base.is_vreg() ? s.compute(type, load, from) : s.recipe(type, load, from);
}

bool is_zero_extended(Selector& s, Value value) {
  if (s.op(value) == Op::phi && s.is_optimizing() && s.clean_phis.empty()) find_clean_phis(s);
  return leaves_zeros(s, value, 2);
}

VReg zero_extended(Selector& s, Value value) {
  if (is_zero_extended(s, value)) return s.vreg(value);
  return s.compute(gpr32, BySize{MOVZX32rr8, MOVZX32rr16, MOV32rr}.for_type(s.type(value)), value);
}

VReg sign_extended(Selector& s, Value value) {
  const ir::Type type = s.type(value);
  if (type.bits() == 32) return s.vreg(value);
  if (s.op(value) == Op::constant) return constant(s, static_cast<u32>(s[value].signed_bits()));
  if (type == ir::types::i1) return s.compute(gpr32, NEG32r, zero_extended(s, value));
  return s.compute(gpr32, type.bits() == 8 ? MOVSX32rr8 : MOVSX32rr16, value);
}

Value shift_count(const Selector& s, Value count, u32 bits) {
  const u64 mask = bits == 64 ? 63 : 31;
  for (u32 steps = 0; steps < 3 && s.is_in_block(count); ++steps) {
    const ir::Inst& inst = s[count];
    const bool is_mask =
        inst.op() == Op::bit_and && s.op(inst[1]) == Op::constant && (s[inst[1]].bits() & mask) == mask;
    // An extension that is only a name for its operand costs nothing either way, and one that is not is saved.
    if (!is_mask && inst.op() != Op::zext) break;
    count = inst[0];
  }
  return count;
}

}  // namespace lathe::x86_64
