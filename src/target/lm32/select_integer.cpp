// What select_integer.rules calls: immediates, extensions, and the ways round the units that a processor may lack.

#include "machine/extensions.h"
#include "target/lm32/selector.h"

namespace lathe::lm32 {
namespace {

using ir::Op;
using machine::with_both;
using machine::with_sign;
using machine::with_zeros;

// Extractors.

std::optional<i32> number(const Selector& s, Value value) {
  if (s.op(value) != Op::constant) return {};
  return static_cast<i32>(s[value].signed_bits());
}

std::optional<i32> signed16(const Selector& s, Value value) {
  return fits_signed(number(s, value).value_or(1 << 16), 16) ? number(s, value) : std::nullopt;
}

std::optional<u32> unsigned16(const Selector& s, Value value) {
  if (s.op(value) != Op::constant || !fits_unsigned(s[value].bits(), 16)) return {};
  return s[value].bits();
}

std::optional<u32> upper16(const Selector& s, Value value) {
  if (s.op(value) != Op::constant || s[value].bits() & 0xffff) return {};
  return s[value].bits() >> 16;
}

std::optional<Operand> slot(const Selector& s, Value value) {
  if (s.op(value) != Op::stack_slot) return {};
  return Operand::slot(ir::SlotId(s[value].payload()));
}

// What is known to be above a value in its register.
u8 extension(const Selector& s, Value value, u32 depth = 3) {
  const ir::Inst& inst = s[value];
  if (inst.type().bits() == 32) return with_both;
  if (inst.type() == ir::types::i1) return with_zeros;
  if (depth == 0) return 0;
  const auto of = [&](u32 operand) { return extension(s, inst[operand], depth - 1); };
  switch (inst.op()) {
    case Op::load: return with_zeros;
    case Op::constant: return inst.signed_bits() < 0 ? with_zeros : with_both;
    case Op::zext: return with_both;
    case Op::sext: return with_sign;
    case Op::bit_and: return (of(0) | of(1)) & with_zeros;
    case Op::bit_or:
    case Op::bit_xor: return of(0) & of(1) & with_zeros;
    case Op::select: return of(1) & of(2);
    case Op::phi: return s.phi_extensions[value];
    case Op::trunc: return fits_unsigned(possible_bits(s, inst[0]), inst.type().bits()) ? of(0) & with_zeros : 0;
    case Op::argument: return machine::promised_extension(s.source.signature.params[inst.payload()]);
    case Op::call: return machine::promised_extension(s.source.call(inst).signature.results[0]);
    default: return 0;
  }
}

bool is_extended(Selector& s, Value value, machine::Extension wanted) {
  if (s.op(value) == Op::phi && s.type(value).bits() < 32)
    s.phi_extensions.find(s, [&](Value argument) { return extension(s, argument); });
  return extension(s, value) & wanted;
}

// Results.

void same_as(Selector& s, VReg result) { s.alias(s.current(), result); }
void choose(Selector& s, Value select) { machine::select_by_branch(s, select); }
void slot_plus(Selector& s, Operand base, i32 offset) { same_as(s, s.recipe(gpr, ADDI, base, offset)); }

void call_on(Selector& s, std::string_view routine, Value a, Value b) {
  same_as(s, call_routine(s, routine, {s.vreg(a), zero_extended(s, b)}));
}

// How many powers of two it takes to make a number, by adding and subtracting them.
u32 signed_digits(u32 factor) { return std::popcount(factor ^ 3 * u64{factor}); }
constexpr u32 most_additions = 8;

void multiply_by_adding(Selector& s, Value x, u32 factor) {
  Operand sum = zero_register;
  VReg power = s.vreg(x);
  while (factor != 0) {
    const u32 zeros = std::countr_zero(factor);
    power = shifted_left(s, power, zeros);
    const bool subtracts = factor >> zeros & 2;
    factor = (factor >> zeros) + (subtracts ? 1 : -1);
    const bool is_first = !sum.is_vreg() && !subtracts;
    sum = Operand::use(is_first ? power : s.compute(gpr, subtracts ? SUB : ADD, sum, power));
  }
  same_as(s, sum.is_vreg() ? sum.vreg() : constant(s, 0));
}

#include "target/lm32/select_integer.rules.inc"

}  // namespace

VReg zero_extended(Selector& s, Value value) {
  if (is_extended(s, value, with_zeros)) return s.vreg(value);
  return s.compute(gpr, ANDI, value, low_mask(s.type(value).bits()));
}

VReg sign_extended(Selector& s, Value value) {
  const u32 bits = s.type(value).bits();
  if (is_extended(s, value, with_sign)) return s.vreg(value);
  if (const std::optional<i32> known = number(s, value)) return constant(s, *known);
  if (bits == 1) return s.compute(gpr, SUB, zero_register, value);
  if (s.has(Feature::sign_extend)) return s.compute(gpr, bits == 8 ? SEXTB : SEXTH, value);
  const i32 sign = 1 << (bits - 1);
  return s.compute(gpr, ADDI, s.compute(gpr, XORI, zero_extended(s, value), sign), -sign);
}

VReg shifted_left(Selector& s, VReg value, u32 count) {
  constexpr u32 most_doublings = 8;
  if (count > 1 && s.has(Feature::barrel_shift)) return s.compute(gpr, SLI, value, count);
  if (count > most_doublings) return call_routine(s, "__ashlsi3", {value, constant(s, count)});
  while (count-- > 0) value = s.compute(gpr, ADD, value, value);
  return value;
}

void select_scalar(Selector& s, Value value, ir::Type first) {
  if (!select_integer_rules(s, value)) unsupported("'", s.op(value), "' on ", first, " for LM32");
}

}  // namespace lathe::lm32
