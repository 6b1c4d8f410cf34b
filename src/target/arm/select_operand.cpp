// Integers as operands: immediates, shifted registers, constants, and extension to 32 bits, which is often there
// already.
//
// `extension` states what the instructions that the rules choose leave above a narrow result. The two must agree.
#include "target/arm/select_scalar.h"

namespace lathe::arm {
namespace {

using ir::Op;
using machine::with_both;
using machine::with_sign;
using machine::with_zeros;

u8 extension(const Selector& s, Value value, u32 depth) {
  const ir::Inst& inst = s[value];
  const u32 bits = inst.type().bits();
  if (bits == 32) return with_both;
  if (bits == 1) return with_zeros;
  auto of = [&](u32 index) -> u8 { return depth > 0 ? extension(s, inst[index], depth - 1) : 0; };
  auto zeros_above = [](bool is_positive) { return is_positive ? with_both : with_zeros; };
  switch (inst.op()) {
    case Op::constant: return zeros_above(inst.signed_bits() >= 0);
    case Op::argument: return machine::promised_extension(s.source.signature.params[inst.payload()]);
    case Op::call:
    case Op::invoke: return machine::promised_extension(s.source.call(inst).signature.results[0]);
    case Op::load:
    case Op::cmpxchg:
    case Op::atomic_rmw: return with_zeros;
    case Op::zext: return with_both;
    case Op::sext:
    case Op::ashr: return with_sign;
    case Op::lshr: return zeros_above(number(s, inst[1]).value_or(0) != 0);
    case Op::bit_and:
      // A larger constant may be inverted and cleared.
      if (const auto mask = number(s, inst[1])) return *mask < 256 ? zeros_above(*mask >> (bits - 1) == 0) : 0;
      return number(s, inst[0]) ? 0 : (of(0) | of(1)) & with_zeros;
    case Op::select: return of(1) & of(2);
    case Op::trunc: {
      const bool fits = inst.flags() & ir::flag::no_unsigned_wrap || fits_unsigned(possible_bits(s, inst[0]), bits);
      return ((fits ? with_zeros : 0) | (inst.flags() & ir::flag::no_signed_wrap ? with_sign : 0)) & of(0);
    }
    case Op::phi: return s.phi_extensions[value];
    default: return 0;
  }
}

std::optional<Shift> shift_of(const ir::Inst& inst) {
  if (inst.op() == Op::shl) return Shift::lsl;
  if (inst.type() != ir::types::i32) return {};
  switch (inst.op()) {
    case Op::lshr: return Shift::lsr;
    case Op::ashr: return Shift::asr;
    case Op::rotr: return Shift::ror;
    default: return {};
  }
}

// Thumb lacks RSC and the shifts by a register, and A32 lacks ORN.
bool is_available(const Selector& s, Opcode opcode) {
  if (opcode == no_opcode) return false;
  if (!s.is_thumb()) return opcode != ORNri;
  return opcode != RSCri && opcode != RSCSri && opcode != RSCrsi && opcode != RSCSrsi;
}

bool holds_immediate(const Selector& s, Opcode opcode, u32 bits) {
  if (!is_available(s, opcode)) return false;
  const bool is_sum = opcode == ADDri || opcode == SUBri;
  return is_sum ? is_add_immediate(bits, s.is_thumb()) : is_modified_immediate(bits, s.is_thumb());
}

template <typename... Uses>
void emit_form(Selector& s, Opcode opcode, VReg result, const Uses&... uses) {
  result ? s.emit(opcode, Operand::define(result), uses...) : s.emit(opcode, uses...);
}

bool try_shifted(Selector& s, const Forms& forms, VReg result, Value a, Value b) {
  if (!is_available(s, forms.rsi)) return false;
  if (const auto operand = as_shifted(s, b)) {
    emit_form(s, forms.rsi, result, a, operand->source, operand->shift);
    return true;
  }
  const ir::Inst& inst = s[b];
  const auto kind = s.is_thumb() || !s.can_fold(b) ? std::nullopt : shift_of(inst);
  if (!kind || number(s, inst[1])) return false;
  emit_form(s, forms.rsr, result, a, inst[0], *kind, inst[1]);
  return true;
}

// What is above a narrow constant does not matter, so a sum takes it with its sign.
u32 bits_for(const Selector& s, const Operation& operation, Value constant) {
  return operation.opposite_takes == Operation::negated && operation.opposite != no_opcode ? s[constant].signed_bits()
                                                                                           : s[constant].bits();
}

}  // namespace

u8 known_extension(Selector& s, Value value) {
  if (s.op(value) == Op::phi && s.type(value).bits() < 32)
    s.phi_extensions.find(s, [&](Value argument) { return extension(s, argument, 2); });
  return extension(s, value, 2);
}

std::optional<u32> number(const Selector& s, Value value) {
  if (s.op(value) != Op::constant || s.type(value).is_float()) return {};
  return static_cast<u32>(s[value].bits());
}

std::optional<Shifted> as_shifted(const Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  const bool turns_left = inst.op() == Op::rotl;
  const auto kind = turns_left ? Shift::ror : shift_of(inst);
  const auto amount = kind ? number(s, inst[1]) : std::nullopt;
  if (!amount || *amount == 0 || *amount >= 32 || !s.may_absorb(value)) return {};
  return Shifted{inst[0], shifted(*kind, turns_left ? 32 - *amount : *amount)};
}

void emit_with_constant(Selector& s, const Operation& operation, VReg result, VReg a, u32 bits) {
  const u32 other = operation.opposite_takes == Operation::negated ? -bits : ~bits;
  const bool fits = holds_immediate(s, operation.forms.ri, bits);
  // Thumb has -1 as a pattern of bytes, but only a small number has a short encoding.
  const bool is_other_smaller = other < 256 && other < bits && operation.opposite != ORNri;
  if ((!fits || is_other_smaller) && holds_immediate(s, operation.opposite, other))
    return emit_form(s, operation.opposite, result, a, static_cast<i32>(other));
  if (fits) return emit_form(s, operation.forms.ri, result, a, static_cast<i32>(bits));
  emit_form(s, operation.forms.rr, result, a, constant(s, bits));
}

void emit_operation(Selector& s, const Operation& operation, VReg result, Value a, Value b) {
  const bool commutes = operation.forms.rr == operation.reversed.rr;
  if (commutes && number(s, a)) std::swap(a, b);
  if (number(s, b)) return emit_with_constant(s, operation, result, s.vreg(a), bits_for(s, operation, b));
  if (const auto bits = number(s, a); bits && holds_immediate(s, operation.reversed.ri, *bits))
    return emit_form(s, operation.reversed.ri, result, b, static_cast<i32>(*bits));
  if (!try_shifted(s, operation.forms, result, a, b) && !try_shifted(s, operation.reversed, result, b, a))
    emit_form(s, operation.forms.rr, result, a, b);
}

VReg constant(Selector& s, u32 bits) {
  return s.recipe(gpr, is_modified_immediate(bits, s.is_thumb()) ? MOVi : CONSTANT, static_cast<i32>(bits));
}

VReg add_constant(Selector& s, VReg base, u32 number) {
  if (number == 0) return base;
  const VReg sum = s.new_vreg(gpr);
  emit_with_constant(s, addition, sum, base, number);
  return sum;
}

VReg zero_extended(Selector& s, Value value) {
  if (known_extension(s, value) & with_zeros) return s.vreg(value);
  return s.compute(gpr, s.type(value).bits() == 8 ? UXTB : UXTH, value);
}

VReg sign_extended(Selector& s, Value value) {
  const u32 bits = s.type(value).bits();
  if (known_extension(s, value) & with_sign) return s.vreg(value);
  if (number(s, value)) return constant(s, s[value].signed_bits());
  if (bits == 1) return s.compute(gpr, RSBri, value, 0);
  if (!s.can_sink(value)) return s.compute(gpr, bits == 8 ? SXTB : SXTH, value);
  const VReg loaded = s.new_vreg(gpr);
  load_into(s, loaded, s.type(value), value, true);
  return loaded;
}

}  // namespace lathe::arm
