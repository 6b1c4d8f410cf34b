// What select_scalar.rules calls: immediates, extensions, and the sequences for products and quotients.

#include "machine/extensions.h"
#include "target/hexagon/selector.h"

namespace lathe::hexagon {
namespace {

using ir::Op;
using machine::with_both;
using machine::with_sign;
using machine::with_zeros;

// Extractors and guards.

std::optional<i32> number(const Selector& s, Value value) {
  if (s.op(value) != Op::constant) return {};
  return static_cast<i32>(s[value].signed_bits());
}

std::optional<i32> short_number(const Selector& s, Value value) {
  return fits_signed(number(s, value).value_or(64), 6) ? number(s, value) : std::nullopt;
}

// With zeros above a narrow one.
std::optional<i32> mask(const Selector& s, Value value) {
  if (s.op(value) != Op::constant) return {};
  return static_cast<i32>(s[value].bits());
}

std::optional<i32> position_if_single(u32 bits) {
  if (!std::has_single_bit(bits)) return {};
  return std::countr_zero(bits);
}
std::optional<i32> one_one(const Selector& s, Value value) { return position_if_single(mask(s, value).value_or(0)); }
std::optional<i32> one_zero(const Selector& s, Value value) { return position_if_single(~mask(s, value).value_or(0)); }
std::optional<i32> low_ones(const Selector& s, Value value) {
  return position_if_single(static_cast<u32>(mask(s, value).value_or(-1)) + 1);
}

std::optional<Operand> slot(const Selector& s, Value value) {
  if (s.op(value) != Op::stack_slot) return {};
  return Operand::slot(ir::SlotId(s[value].payload()));
}

// The word, or the constant, of which an i64 is the extension.
std::optional<Value> signed_word(const Selector& s, Value value) {
  if (s.op(value) == Op::sext && s.type(s[value][0]) == ir::types::i32) return s[value][0];
  return s.op(value) == Op::constant && fits_signed(s[value].signed_bits(), 32) ? std::optional(value) : std::nullopt;
}

std::optional<Value> unsigned_word(const Selector& s, Value value) {
  if (s.op(value) == Op::zext && s.type(s[value][0]) == ir::types::i32) return s[value][0];
  return fits_unsigned(possible_bits(s, value), 32) ? std::optional(value) : std::nullopt;
}

bool dies(const Selector& s, Value value) {
  return s.use_count(value) == 1 && s.is_in_block(value) && !s[value].has(ir::OpInfo::leaf);
}

// What is known to be above a value in its register.
u8 extension(const Selector& s, Value value, u32 depth = 3) {
  const ir::Inst& inst = s[value];
  if (inst.type().bits() >= 32) return with_both;
  if (depth == 0) return 0;
  const auto of = [&](u32 operand) { return extension(s, inst[operand], depth - 1); };
  const auto is_constant = [&](u32 operand) { return s.op(inst[operand]) == Op::constant; };
  switch (inst.op()) {
    case Op::load: return with_zeros;
    case Op::constant: return inst.signed_bits() < 0 ? with_sign : with_both;
    case Op::zext: return with_both;
    case Op::sext: return with_sign;
    case Op::bit_and: return is_constant(0) || is_constant(1) ? with_zeros : 0;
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
void slot_plus(Selector& s, Operand base, i32 offset) { same_as(s, s.recipe(gpr, ADDI, base, offset)); }
void extending_load(Selector& s, Opcode opcode, Value load) { select_load(s, opcode, load); }
Operand upper(Selector& s, Value both) { return high(s.vreg(both)); }
Operand upper(Selector&, VReg both) { return high(both); }
VReg as_word(Selector& s, Value value) {
  return s.op(value) == Op::constant ? constant(s, s[value].bits()) : s.vreg(value);
}

VReg shift_both(Selector& s, Opcode by_register, Opcode by_constant, Value upper, Value lower, Value count) {
  const VReg both = s.compute(pair, COMBINE, upper, lower);
  if (const std::optional<i32> known = number(s, count)) return s.compute(pair, by_constant, both, *known & 31);
  return s.compute(pair, by_register, both, s.compute(gpr, ANDI, count, 31));
}

void multiply_pairs(Selector& s, Value x, Value y) {
  const VReg a = s.vreg(x);
  const VReg b = s.vreg(y);
  const VReg lower = s.compute(pair, MPYU64, low(a), low(b));
  const VReg cross = s.compute(gpr, ADD_MPYI, s.compute(gpr, MPYI, low(a), high(b)), high(a), low(b));
  s.produce(COMBINE, s.compute(gpr, ADD, cross, high(lower)), low(lower));
}

// The first step scales subnormal operands, and the last rounds.
void multiply_doubles(Selector& s, Value x, Value y) {
  const VReg a = s.compute(pair, DFMPYFIX, x, y);
  const VReg b = s.compute(pair, DFMPYFIX, y, x);
  const VReg lowest = s.compute(pair, DFMPYLL, a, b);
  s.produce(DFMPYHH, s.compute(pair, DFMPYLH, s.compute(pair, DFMPYLH, lowest, a, b), b, a), a, b);
}

// Newton's method refines an estimate of the reciprocal, and then the quotient. The operands are scaled so that no step
// overflows, and the last undoes that as it rounds.
void divide_floats(Selector& s, Value x, Value y) {
  const auto plus = [&](VReg sum, VReg a, VReg b) { return s.compute(gpr, SFFMA_LIB, sum, a, b); };
  const auto minus = [&](VReg sum, VReg a, VReg b) { return s.compute(gpr, SFFMS_LIB, sum, a, b); };
  const VReg scale = s.new_vreg(pred);
  VReg reciprocal = s.compute(gpr, SFRECIPA, Operand::define(scale), x, y);
  const VReg numerator = s.compute(gpr, SFFIXUPN, x, y);
  const VReg denominator = s.compute(gpr, SFFIXUPD, x, y);
  const VReg one = constant(s, std::bit_cast<u32>(1.0F));
  const auto refine = [&] { reciprocal = plus(reciprocal, minus(one, denominator, reciprocal), reciprocal); };
  refine();
  VReg quotient = plus(s.compute(gpr, ANDI, numerator, INT32_MIN), numerator, reciprocal);
  refine();
  quotient = plus(quotient, minus(numerator, denominator, quotient), reciprocal);
  s.produce(SFFMA_SCALE, quotient, minus(numerator, quotient, denominator), reciprocal, scale);
}

// The loop's target is known only once blocks are laid out.
void start_loop(Selector& s, Value count) {
  const std::optional<i32> known = number(s, count);
  if (known && fits_unsigned(*known, 10)) return s.emit(LOOPI, Operand(), *known);
  s.emit(LOOP, Operand(), count);
}

#include "target/hexagon/select_scalar.rules.inc"

}  // namespace

VReg zero_extended(Selector& s, Value value) {
  const u32 bits = s.type(value).bits();
  if (bits == 1) return bit_as_number(s, value, 1);
  if (is_extended(s, value, with_zeros)) return s.vreg(value);
  if (s.op(value) == Op::constant) return constant(s, s[value].bits());
  return bits == 8 ? s.compute(gpr, ANDI, value, 255) : s.compute(gpr, ZXTH, value);
}

VReg sign_extended(Selector& s, Value value) {
  const u32 bits = s.type(value).bits();
  if (bits == 1) return bit_as_number(s, value, -1);
  return is_extended(s, value, with_sign) ? s.vreg(value) : s.compute(gpr, bits == 8 ? SXTB : SXTH, value);
}

void select_scalar(Selector& s, Value value, ir::Type first) {
  const ir::Inst& inst = s[value];
  if (inst.op() == Op::load) return select_load(s, load_for(inst.type().store_size()), value);
  if (inst.op() == Op::store) return select_store(s, value);
  if (inst.op() == Op::loop_start) return start_loop(s, inst[0]);
  if (inst.type() == ir::types::i1 && select_bit(s, value)) return;
  if (inst.op() == Op::select) return select_choice(s, value);
  if (!select_scalar_rules(s, value)) unsupported("'", inst.op(), "' on ", first, " for Hexagon");
}

}  // namespace lathe::hexagon
