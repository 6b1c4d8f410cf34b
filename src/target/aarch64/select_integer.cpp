// What select_integer.rules calls.

#include "target/aarch64/selector.h"

namespace lathe::aarch64 {
namespace {

using ir::Op;

// Memory.

void load(Selector& s, Value value) { emit_load(s, load_opcode(s.type(value)), s.vreg(value), value); }

void load_signed(Selector& s, Value load) {
  emit_load(s, signed_load_opcode(s.type(load), s.type(s.current())), s.vreg(s.current()), load);
}

void store(Selector& s, Value value) {
  const ir::Type type = s.type(value);
  const Operand stored = type == ir::types::i1 ? Operand::use(zero_extended(s, value)) : or_zero(s, value);
  emit_store(s, store_opcode(type), stored, s.current());
}

// Sums.

std::optional<Operand> slot(const Selector& s, Value value) {
  if (s.op(value) != Op::stack_slot) return {};
  return Operand::slot(ir::SlotId(s[value].payload()));
}

void slot_plus(Selector& s, Operand slot, i64 offset) { s.alias(s.current(), s.recipe(gpr, ADDXri, slot, offset)); }

std::optional<u64> addend(const Selector& s, Value value) {
  if (s.op(value) != Op::constant || !is_addend(s[value].bits())) return {};
  return s[value].bits();
}

std::optional<u64> subtrahend(const Selector& s, Value value) {
  if (s.op(value) != Op::constant) return {};
  const u64 negated = -s[value].bits() & low_mask(s.type(value).bits());
  return is_addend(negated) ? std::optional(negated) : std::nullopt;
}

// Two additions beat one that needs two more instructions for its operand.
bool takes_two_steps(const Selector&, i64 number) { return fits_signed(number, 24) && !fits_signed(number, 17); }

void add_in_steps(Selector& s, Value x, i64 number) { s.alias(s.current(), add_constant(s, s.use(x), number)); }

bool is_in_flags(const Selector& s, Value condition) { return is_condition(s, condition) && s.may_absorb(condition); }

Condition fails(Selector& s, Value condition) { return !set_flags(s, condition); }

void add_with_carry(Selector& s, Value x, Value y, Value carry) {
  const ir::Type type = s.type(x);
  const Condition carries = set_flags(s, carry);
  if (carries == Condition::hs) return s.produce(sized(ADCW, type), or_zero(s, x), or_zero(s, y));
  const std::optional<u64> constant = addend(s, y);
  const VReg sum =
      constant ? s.compute(gpr, sized(ADDWri, type), x, *constant) : s.compute(gpr, sized(ADDWrr, type), x, y);
  s.produce(sized(CSINCW, type), sum, sum, !carries);
}

void subtract_with_borrow(Selector& s, Value x, Value y, Value borrow) {
  const ir::Type type = s.type(x);
  const Condition borrows = set_flags(s, borrow);
  if (borrows == Condition::lo) return s.produce(sized(SBCW, type), or_zero(s, x), or_zero(s, y));
  const VReg difference = s.compute(gpr, sized(SUBWrr, type), or_zero(s, x), y);
  s.produce(sized(SUBWrr, type), difference, s.compute(gpr, CSETW, borrows));
}

// Products.

// A value whose low word, extended, is this one.
std::optional<Value> signed_word(const Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  if (inst.op() == Op::sext && s.type(inst[0]) == ir::types::i32) return s.is_demanded(value) ? value : inst[0];
  if (inst.op() == Op::sext || (inst.op() == Op::constant && fits_signed(inst.signed_bits(), 32))) return value;
  return {};
}

std::optional<Value> unsigned_word(const Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  const bool is_low_word = inst.op() == Op::zext
                               ? s.type(inst[0]) == ir::types::i32
                               : inst.op() == Op::bit_and && s.source.is_constant(inst[1], 0xffff'ffff);
  if (is_low_word) return s.is_demanded(value) ? value : inst[0];
  if (inst.op() == Op::zext || (inst.op() == Op::constant && fits_unsigned(inst.bits(), 32))) return value;
  return {};
}

// Otherwise it is by a constant of the form 2^n or 2^n + 1.
bool needs_multiplier(const Selector& s, Value product) {
  const Value factor = s[product][1];
  if (s.op(factor) != Op::constant) return true;
  return !std::has_single_bit(s[factor].bits()) && !std::has_single_bit(s[factor].bits() - 1);
}

// The shift that multiplies by a constant's negation.
std::optional<i32> negated_power(const Selector& s, Value value) {
  const u64 negated = -s[value].bits() & low_mask(s.type(value).bits());
  if (s.op(value) != Op::constant || !std::has_single_bit(negated)) return {};
  return shifted_by(Shift::lsl, floor_log2(negated));
}

void shift_and_add(Selector& s, Value product) {
  const Value x = s[product][0];
  const u64 bits = s[s[product][1]].bits();
  if (std::has_single_bit(bits)) return s.produce(sized(LSLWri, s.type(x)), x, floor_log2(bits));
  s.produce(sized(ADDWrs, s.type(x)), x, x, shifted_by(Shift::lsl, floor_log2(bits)));
}

// For a remainder. The program often asks for the quotient too.
VReg quotient(Selector& s, Op division, Opcode opcode) {
  const Value remainder = s.current();
  const Value twin = s.find_twin(remainder, division);
  return twin ? s.vreg(twin) : s.compute(gpr, opcode, s[remainder][0], s[remainder][1]);
}

void choose_by(Selector& s, ir::Predicate predicate, Value x, Value y) {
  const Condition holds = compare_integers(s, predicate, x, y);
  s.produce(sized(CSELW, s.type(x)), or_zero(s, x), or_zero(s, y), holds);
}

Condition is_not_negative(Selector& s, Value x) {
  s.emit(sized(CMPWri, s.type(x)), x, 0);
  return Condition::pl;
}

// Bits.

// For a mask of 64 bits whose upper half is clear.
std::optional<i32> word_bitmask(const Selector& s, Value value) {
  if (s.op(value) != Op::constant || !fits_unsigned(s[value].bits(), 32)) return {};
  return encode_bitmask(s[value].bits(), 32);
}

// A shift looks at only the low five or six bits of its count.
Value count(Selector& s, Value value) {
  const u64 needed = s.type(value).bits() == 64 ? 63 : 31;
  if (s.op(value) == Op::zext && s.type(s[value][0]) != ir::types::i1 && s.may_absorb(value)) value = s[value][0];
  const ir::Inst& inst = s[value];
  const bool is_needless =
      inst.op() == Op::bit_and && s.op(inst[1]) == Op::constant && (~s[inst[1]].bits() & needed) == 0;
  return is_needless && s.may_absorb(value) ? inst[0] : value;
}

// The word that gives only its far end goes one bit first, so that a count of zero takes none of it.
void funnel_shift(Selector& s, Value high, Value low, Value amount) {
  const ir::Type type = s.type(high);
  const bool is_left = s.op(s.current()) == Op::fshl;
  if (s.op(amount) == Op::constant) {
    const u32 bits = s[amount].bits() % type.bits();
    if (bits == 0) return s.produce(sized(MOVW, type), is_left ? high : low);
    return s.produce(sized(EXTRW, type), high, low, is_left ? type.bits() - bits : bits);
  }
  const Value bits = count(s, amount);
  if (high == low && !is_left) return s.produce(sized(RORWrr, type), high, bits);
  if (high == low) return s.produce(sized(RORWrr, type), high, s.compute(gpr, NEGW, bits));
  const VReg most = s.compute(gpr, sized(is_left ? LSLWrr : LSRWrr, type), is_left ? high : low, bits);
  const VReg nudged = s.compute(gpr, sized(is_left ? LSRWri : LSLWri, type), is_left ? low : high, 1);
  const VReg others = s.compute(gpr, MVNW, bits);
  s.produce(sized(ORRWrr, type), most, s.compute(gpr, sized(is_left ? LSRWrr : LSLWrr, type), nudged, others));
}

void count_ones(Selector& s, Value x) {
  const VReg counts = s.compute(fpr, VCNT, from_general(s, s.type(x), s.use(x)), shape_8b);
  s.produce(FMOVWS, s.compute(fpr, VADDV, counts, shape_8b));
}

#include "target/aarch64/select_integer.rules.inc"

}  // namespace

bool select_integer(Selector& s, Value value) {
  switch (s.op(value)) {
    case Op::sext:
      if (s.type(s[value][0]) == ir::types::i1 && is_in_flags(s, s[value][0])) {
        s.produce(sized(CSETMW, s.type(value)), set_flags(s, s[value][0]));
        return true;
      }
      [[fallthrough]];
    case Op::zext:
    case Op::shl:
    case Op::lshr:
    case Op::ashr:
    case Op::bit_and: return select_field(s) || select_integer_rules(s, value);
    case Op::bit_or: return select_insertion(s) || select_integer_rules(s, value);
    default: return select_integer_rules(s, value);
  }
}

}  // namespace lathe::aarch64
