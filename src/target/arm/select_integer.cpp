// The extractors, guards and functions that select_integer.rules calls.
#include "machine/adjacent_bytes.h"
#include "target/arm/select_scalar.h"

namespace lathe::arm {
namespace {

using ir::Op;

// A constant by which a value of its type can be shifted, other than zero.
std::optional<u32> amount(const Selector& s, Value value) {
  const std::optional<u32> bits = number(s, value);
  return bits && *bits > 0 && *bits < s.type(value).bits() ? bits : std::nullopt;
}

std::optional<Operand> slot(const Selector& s, Value value) {
  if (s.op(value) != Op::stack_slot) return {};
  return Operand::slot(ir::SlotId(s[value].payload()));
}

bool is_fresh_comparison(const Selector& s, Value value) {
  const Op op = s.op(value);
  return (op == Op::icmp || op == Op::fcmp || op == Op::uadd_overflow || op == Op::usub_overflow) &&
         s.may_absorb(value);
}

// Whether a `mul` takes the multiplier. A power of two or its neighbour takes one shifted operand.
bool is_product(const Selector& s, Value product) {
  const std::optional<u32> factor = number(s, s[product][1]);
  if (!factor || *factor < 2) return true;
  return !std::has_single_bit(*factor) && !std::has_single_bit(*factor - 1) && !std::has_single_bit(*factor + 1);
}

bool has_no_low_half(const Selector& s, Value sum) {
  const Value high = s[sum][s.op(s[sum][1]) == Op::smul_high];
  return s.is_in_block(high) && !s.find_twin(high, Op::mul);
}

bool needs_extension(Selector& s, Value extension) {
  const Value narrow = s[extension][0];
  const u8 wanted = s.op(extension) == Op::zext ? machine::with_zeros : machine::with_sign;
  return !s.can_sink(narrow) && !(known_extension(s, narrow) & wanted);
}

void same_as(Selector& s, VReg result) { s.alias(s.current(), result); }

void slot_plus(Selector& s, Operand slot, u32 offset) {
  same_as(s, s.recipe(gpr, ADDri, Address{slot, static_cast<i32>(offset)}));
}

void operate(Selector& s, const Operation& operation, Value a, Value b) {
  emit_operation(s, operation, s.vreg(s.current()), a, b);
}

void produce_mask(Selector& s, Value condition) {
  const Condition holds = set_flags(s, condition);
  produce_if(s, holds, constant(s, 0), MVNi_IF, 0);
}

void multiply_by_shifting(Selector& s, Value x, u32 factor) {
  if (std::has_single_bit(factor)) return s.produce(LSLri, x, floor_log2(factor));
  const bool adds = std::has_single_bit(factor - 1);
  s.produce(adds ? ADDrsi : RSBrsi, x, x, shifted(Shift::lsl, floor_log2(adds ? factor - 1 : factor + 1)));
}

// For the current remainder.
VReg quotient(Selector& s, Op division, Opcode opcode) {
  if (const Value twin = s.find_twin(s.current(), division)) return s.vreg(twin);
  return s.compute(gpr, opcode, s[s.current()][0], s[s.current()][1]);
}

VReg count(Selector& s, Value value) {
  return s.vreg(s.op(value) == Op::zext && s.can_fold(value) ? s[value][0] : value);
}

// A shift by 32 gives zero, so a count of zero needs no care.
void funnel(Selector& s, Opcode shift, Value shifted_out, Opcode opposite, Value shifted_in, Value by) {
  const VReg bits = s.compute(gpr, ANDri, by, 31);
  const VReg kept = s.compute(gpr, shift, shifted_out, bits);
  const VReg rest = s.compute(gpr, RSBri, bits, 32);
  if (s.is_thumb()) return s.produce(ORRrr, kept, s.compute(gpr, opposite, shifted_in, rest));
  s.produce(ORRrsr, kept, shifted_in, opposite == LSLrr ? Shift::lsl : Shift::lsr, rest);
}

bool try_load_bytes(Selector& s, Value value) {
  const auto bytes = s.has(Feature::strict_align) ? std::nullopt : adjacent_bytes(s, value);
  if (!bytes) return false;
  const Opcode load = bytes->count == 2 ? LDRHi : LDRi;
  const VReg loaded = s.compute(gpr, load, address(s, load, bytes->first));
  bytes->is_reversed ? s.produce(bytes->count == 2 ? REV16 : REV, loaded) : same_as(s, loaded);
  return true;
}

#include "target/arm/select_integer.rules.inc"

}  // namespace

bool select_integer(Selector& s, Value value) {
  const bool is_merge = s.op(value) == Op::bit_or && s.type(value) != ir::types::i1;
  if ((is_merge || s.op(value) == Op::add) && s.is_optimizing() && try_load_bytes(s, value)) return true;
  return (is_merge && select_insertion(s)) || select_integer_rules(s, value);
}

}  // namespace lathe::arm
