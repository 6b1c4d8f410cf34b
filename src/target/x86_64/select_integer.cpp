// The extractors, guards and functions that select_integer.rules calls.
#include <algorithm>

#include "machine/adjacent_bytes.h"
#include "target/x86_64/select_scalar.h"

namespace lathe::x86_64 {
namespace {

using ir::Op;

bool is_wide(const Selector& s) { return s.type(s.current()).bits() == 64; }
bool is_simple(const Selector& s, Value access) { return s[access].access().is_simple(); }
bool is_lossless(const Selector& s, Value trunc) { return s[trunc].flags() & ir::flag::no_unsigned_wrap; }
bool is_nonzero(const Selector& s, Value count) { return s[count].flags() & ir::flag::zero_is_poison; }
bool is_foldable_compare(const Selector& s, Value value) { return s.op(value) == Op::icmp && s.can_fold(value); }

// Whether an i1 is 0 or 1 even where it is poison, as a `trunc nuw` of 2 is not.
bool is_always_a_bit(const Selector& s, Value value, u32 depth = 3) {
  const ir::Inst& inst = s[value];
  if (inst.op() == Op::icmp || inst.op() == Op::fcmp || inst.op() == Op::constant) return true;
  if (depth == 0 || (inst.op() != Op::select && inst.op() != Op::bit_and && inst.op() != Op::bit_or)) return false;
  return std::ranges::all_of(s.source.operands(inst), [&](Value x) { return is_always_a_bit(s, x, depth - 1); });
}

// A constant shift or rotation.
std::optional<u32> count(const Selector& s, Value value) {
  if (s.op(value) != Op::constant) return {};
  return s[value].bits() & (s.type(value).bits() - 1);
}

std::optional<i32> unsigned_imm(const Selector& s, Value value) {
  if (s.op(value) != Op::constant || !fits_unsigned(s[value].bits(), 32)) return {};
  return static_cast<i32>(s[value].bits());
}

// The number of a single bit that an immediate cannot reach.
std::optional<u32> high_bit(const Selector& s, Value value) {
  if (s.op(value) != Op::constant || !std::has_single_bit(s[value].bits()) || imm(s, value)) return {};
  return floor_log2(s[value].bits());
}

// The upper half of a constant whose lower half is zero.
std::optional<i32> upper_half(const Selector& s, Value value) {
  if (s.op(value) != Op::constant || static_cast<u32>(s[value].bits()) != 0) return {};
  return static_cast<i32>(s[value].bits() >> 32);
}

// The width of a mask that a zero-extending move can apply.
std::optional<u32> low_mask_of(const Selector& s, Value value) {
  if (s.op(value) != Op::constant) return {};
  const u64 mask = s[value].bits();
  if (mask != 0xff && mask != 0xffff && mask != 0xffffffff) return {};
  return std::countr_one(mask);
}

void keep_low_bits(Selector& s, Value x, u32 bits) {
  const ir::Type type = ir::Type::integer(bits);
  if (s.can_sink(x)) return s.produce(integer_load.for_type(type), address(s, Memory{x}));
  s.produce(BySize{MOVZX32rr8, MOVZX32rr16, MOV32rr}.for_type(type), x);
}

void same_as(Selector& s, VReg result) { s.alias(s.current(), result); }

// Loads just the bytes of a wider value that start `shift` bits up.
void load_part(Selector& s, Value pointer, u32 shift, u32 bits) {
  s.produce(integer_load.for_type(ir::Type::integer(bits)), address(s, pointer, shift / 8));
}

Address scaled_by(Selector& s, Value x, u32 scale_log2) { return scaled({}, s.vreg(x), scale_log2); }

// Follows BSF or BSR, which set the zero flag and leave no result if their operand is zero.
VReg unless_zero(Selector& s, VReg position, u32 otherwise) {
  return s.compute(gpr32, CMOV32rr, position, constant(s, otherwise), Condition::e);
}

// The flags hold the condition, and it is not the carry.
VReg as_number(Selector& s, Condition condition) {
  return s.compute(gpr32, MOVZX32rr8, s.compute(gpr32, SETCCr, condition));
}

// x + c or x - c. Where the carry flag is the opposite of c, x + c is x + 1 - carry.
void adjust_by_carry(Selector& s, Value x, Value carry, bool adds) {
  const Condition condition = set_flags(s, carry);
  const bool wide = is_wide(s);
  if (condition != Condition::b && condition != Condition::ae)
    return s.produce(adds ? (wide ? ADD64rr : ADD32rr) : (wide ? SUB64rr : SUB32rr), x, as_number(s, condition));
  const bool is_direct = condition == Condition::b;
  s.produce(adds == is_direct ? (wide ? ADC64ri : ADC32ri) : (wide ? SBB64ri : SBB32ri), x, is_direct ? 0 : -1);
}

// x + y + c or x - y - c.
void combine_with_carry(Selector& s, Value x, Value y, Value carry, bool adds) {
  const Condition condition = set_flags(s, carry);
  const bool wide = is_wide(s);
  if (condition != Condition::b) {
    const machine::Opcode plain = adds ? (wide ? ADD64rr : ADD32rr) : (wide ? SUB64rr : SUB32rr);
    const VReg number = as_number(s, condition);
    return s.produce(plain, s.compute(s.type(x), plain, x, y), number);
  }
  if (const auto number = imm(s, y))
    return s.produce(adds ? (wide ? ADC64ri : ADC32ri) : (wide ? SBB64ri : SBB32ri), x, *number);
  s.produce(adds ? (wide ? ADC64rr : ADC32rr) : (wide ? SBB64rr : SBB32rr), x, y);
}

void add_carry(Selector& s, Value x, Value carry) { adjust_by_carry(s, x, carry, true); }
void subtract_borrow(Selector& s, Value x, Value borrow) { adjust_by_carry(s, x, borrow, false); }
void add_with_carry(Selector& s, Value x, Value y, Value carry) { combine_with_carry(s, x, y, carry, true); }
void subtract_with_borrow(Selector& s, Value x, Value y, Value borrow) { combine_with_carry(s, x, y, borrow, false); }

// All ones if the condition holds, and else zero.
void select_mask(Selector& s, Value carry) {
  const Condition condition = set_flags(s, carry);
  const bool wide = is_wide(s);
  if (condition == Condition::b) return s.produce(wide ? SETB_C64r : SETB_C32r);
  s.produce(wide ? NEG64r : NEG32r, as_number(s, condition));
}

void load_bytes(Selector& s, const machine::Bytes& bytes) {
  const ir::Type type = ir::Type::integer(8 * bytes.count);
  const machine::Opcode load = integer_load.for_type(type);
  const Address from = address(s, bytes.first);
  if (!bytes.is_reversed) return s.produce(load, from);
  const VReg loaded = s.compute(type, load, from);
  if (bytes.count == 2) return s.produce(ROL16ri, loaded, 8);
  s.produce(bytes.count == 4 ? BSWAP32r : BSWAP64r, loaded);
}

#include "target/x86_64/select_integer.rules.inc"

bool has_carry_operand(const Selector& s, const ir::Inst& inst) {
  auto is_carry_bit = [&](Value value) { return s.op(value) == Op::zext && is_carry(s, s[value][0]); };
  return is_carry_bit(inst[0]) || is_carry_bit(inst[1]);
}

}  // namespace

bool select_integer(Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  switch (inst.op()) {
    case Op::add:
    case Op::bit_or:
      if (const auto bytes = adjacent_bytes(s, value)) {
        load_bytes(s, *bytes);
        return true;
      }
      [[fallthrough]];
    case Op::ptr_add:
      if (const auto sum = long_sum(s, value); sum && !has_carry_operand(s, inst)) {
        s.produce(is_wide(s) ? LEA64r : LEA64_32r, address(s, *sum));
        return true;
      }
      break;
    case Op::mul:
      if (inst.type().bits() == 64 && is_left_to_wide_multiply(s)) return true;
      break;
    default: break;
  }
  return select_integer_rules(s, value);
}

}  // namespace lathe::x86_64
