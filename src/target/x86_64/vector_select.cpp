// Selects vector arithmetic, loads, stores and constants.
//
// The legaliser has left only operations that are one instruction each, which vector_instructions.h names. What is
// left to do is to put operands in the instruction's order, and to read the last from memory where that is allowed.

#include "target/x86_64/vector_select.h"

#include <algorithm>
#include <utility>

#include "support/error.h"

namespace lathe::x86_64 {

using ir::Op;
using machine::Opcode;

namespace {

// A bitcast between vectors is no code, so what is under it can be folded if the bitcast can.
Value under_bitcast(const Selector& s, Value vector) {
  return s.op(vector) == Op::bitcast && s.can_fold(vector) ? s[vector][0] : vector;
}

// Emits an instruction that defines the current value. `last` may be read from memory, and is followed by the
// immediate `control` unless that is negative.
template <typename... Before>
void produce_reading(Selector& s, Opcode opcode, Value last, i32 control, const Before&... before) {
  auto produce = [&](Opcode form, const auto& operand) {
    if (control < 0) return s.produce(form, before..., operand);
    s.produce(form, before..., operand, control);
  };
  if (!is_in_memory(s, last)) return produce(opcode, last);
  produce(memory_forms[opcode], vector_address(s, last));
}

// The tied operand is overwritten, so it had better be one that dies here.
void order_operands(const Selector& s, Value& a, Value& b) {
  if (is_in_memory(s, b)) return;
  if (is_in_memory(s, a) || s[a].has(ir::OpInfo::leaf)) std::swap(a, b);
}

void select_binary(Selector& s, Opcode opcode, Value a, Value b, i32 control = -1) {
  if (s.function.info(opcode).has(machine::InstInfo::commutative)) order_operands(s, a, b);
  produce_reading(s, opcode, b, control, a);
}

// Crossing between the integer and the floating-point units costs a cycle.
bool comes_from_floats(const Selector& s, Value value, u32 depth = 2) {
  const ir::Inst& inst = s[value];
  switch (inst.op()) {
    case Op::bitcast:
    case Op::lane_compare: return s.type(inst[0]).element().is_float();
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor: return depth > 0 && comes_from_floats(s, inst[0], depth - 1);
    default: return false;
  }
}

void select_logic(Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  const bool wide = is_wide(inst.type());
  const bool as_floats = comes_from_floats(s, value) || (wide && !s.has(Feature::avx2));
  auto pick = [&](VectorOpcode integer, VectorOpcode floating) { return (as_floats ? floating : integer).pick(wide); };
  if (inst.op() == Op::bit_or) return select_binary(s, pick(LATHE_SSE(POR, rr), LATHE_SSE(ORPS, rr)), inst[0], inst[1]);
  if (inst.op() == Op::bit_xor)
    return select_binary(s, pick(LATHE_SSE(PXOR, rr), LATHE_SSE(XORPS, rr)), inst[0], inst[1]);
  for (const u32 side : {0, 1}) {
    const ir::Inst& other = s[inst[side]];
    if (other.op() == Op::bit_xor && s.is_in_block(inst[side]) && s.is_constant(other[1], -1))
      return select_binary(s, pick(LATHE_SSE(PANDN, rr), LATHE_SSE(ANDNPS, rr)), other[0], inst[1 - side]);
  }
  select_binary(s, pick(LATHE_SSE(PAND, rr), LATHE_SSE(ANDPS, rr)), inst[0], inst[1]);
}

// For an instruction that reads only the signs of a mask: `x < 0` has those of x.
Value with_same_signs(const Selector& s, Value mask) {
  const ir::Inst& inst = s[mask];
  const bool tests_sign =
      inst.op() == Op::lane_compare && inst.predicate() == ir::Predicate::sgt && is_zero_vector(s, inst[0]);
  return tests_sign && inst.type().element_bits() != 16 ? inst[1] : mask;
}

void select_choice(Selector& s, const ir::Inst& inst, Opcode opcode) {
  if (MinMax match; match_min_max(s.source, inst, match))
    return select_binary(s, match.opcode.pick(is_wide(inst.type())), match.a, match.b);
  s.produce(opcode, inst[2], inst[1], with_same_signs(s, inst[0]));
}

void select_uniform_shift(Selector& s, const ir::Inst& inst, Opcode opcode) {
  if (s.op(inst[1]) == Op::constant) return s.produce(opcode, inst[0], s[inst[1]].bits() & 255);
  s.produce(opcode, inst[0], s.compute(vec128, MOVDI2PDIrr, inst[1]));
}

void select_pack(Selector& s, const ir::Inst& inst, Opcode opcode) {
  if (!is_wide(inst.type())) return select_binary(s, opcode, inst[0], inst[1]);
  // The instruction packs each half by itself.
  s.produce(VPERMQYri, s.compute(vec256, opcode, inst[0], inst[1]), 0b11'01'10'00);
}

// A conversion that widens reads only the low bytes of its operand, and at any alignment.
void select_conversion(Selector& s, const ir::Inst& inst, Opcode opcode) {
  const u32 bits_read = inst.type().lanes() * s.type(inst[0]).element_bits();
  if (bits_read >= s.type(inst[0]).bits()) return produce_reading(s, opcode, inst[0], -1);
  const Value source = under_bitcast(s, inst[0]);
  if (s.op(source) == Op::build_vector && s.can_fold(source)) {
    const Value first = s.source.operands(source)[0];
    if (s.can_sink(first) && s.type(first).bits() == bits_read)
      return s.produce(memory_forms[opcode], address(s, s[first][0]));
  }
  s.produce(opcode, inst[0]);
}

void select_from_table(Selector& s, const ir::Inst& inst) {
  const Opcode opcode = vector_opcode(s.features, s.source, inst);
  if (inst.op() == Op::lane_select) return select_choice(s, inst, opcode);
  if (opcode == machine::generic::nop) internal_error("no instruction for '", inst.op(), "' on ", inst.type());
  switch (inst.op()) {
    case Op::shl_all:
    case Op::lshr_all:
    case Op::ashr_all: return select_uniform_shift(s, inst, opcode);
    case Op::pack_signed:
    case Op::pack_unsigned: return select_pack(s, inst, opcode);
    case Op::convert_low: return select_conversion(s, inst, opcode);
    case Op::lane_signs: return s.produce(opcode, with_same_signs(s, inst[0]));
    case Op::lane_load: return s.produce(opcode, inst[1], address(s, inst[0]));
    case Op::lane_store: {
      const Span<const Value> operands = s.source.operands(inst);
      return s.emit(opcode, address(s, operands[1]), operands[2], operands[0]);
    }
    case Op::fma:
    case Op::fmuladd: {
      Value a = inst[0];
      Value b = inst[1];
      order_operands(s, a, b);
      return produce_reading(s, opcode, b, -1, inst[2], a);
    }
    default:
      if (ir::info(inst.op()).operands == 1) return produce_reading(s, opcode, inst[0], control_byte(s.source, inst));
      return select_binary(s, opcode, inst[0], inst[1], control_byte(s.source, inst));
  }
}

}  // namespace

VectorBytes::VectorBytes(const Selector& s, Span<const Value> lanes) {
  const u32 lane_size = s.type(lanes[0]).store_size();
  const auto first = std::ranges::find_if(lanes, [&](Value lane) { return s.op(lane) == Op::constant; });
  size = std::max<u32>(16, lanes.size() * lane_size);
  if (first == lanes.end()) return;
  for (u32 at = 0; at < lanes.size() * lane_size; ++at) {
    const Value lane = lanes[at / lane_size];
    bytes[at] = s[s.op(lane) == Op::constant ? lane : *first].bits() >> at % lane_size * 8;
  }
}

bool VectorBytes::are_all(u8 byte) const { return std::count(bytes, bytes + size, byte) == size; }

Address address(Selector& s, const VectorBytes& constant) {
  return pool_address(s, {constant.bytes, constant.size}, constant.size);
}

VReg vector_constant(Selector& s, const VectorBytes& constant) {
  const bool wide = constant.size == 32;
  // A VEX instruction on 128 bits clears the rest of the register.
  if (constant.are_all(0)) return s.recipe(vector_class(wide), V_SET0);
  if (constant.are_all(255) && (!wide || s.has(Feature::avx2)))
    return s.recipe(vector_class(wide), wide ? AVX2_SETALLONES : V_SETALLONES);
  const Address from = address(s, constant);
  const Opcode load = LATHE_SSE(MOVAPS, rm).pick(wide);
  return from.base.is_vreg() ? s.compute(vector_class(wide), load, from) : s.recipe(vector_class(wide), load, from);
}

VReg materialize_vector(Selector& s, Value leaf) {
  if (s.op(leaf) == Op::zero_aggregate) return s.recipe(s.type(leaf), V_SET0);
  return vector_constant(s, VectorBytes(s, s.source.operands(leaf)));
}

bool is_zero_vector(const Selector& s, Value value) {
  return s.op(value) == Op::vector_constant && VectorBytes(s, s.source.operands(value)).are_all(0);
}

bool is_in_memory(const Selector& s, Value vector) {
  if (s.op(vector) == Op::vector_constant) {
    const VectorBytes constant(s, s.source.operands(vector));
    return !constant.are_all(0) && !constant.are_all(255);
  }
  const Value load = under_bitcast(s, vector);
  return s.can_sink(load) && (s.has(Feature::avx) || s[load].access().alignment() >= 16);
}

Address vector_address(Selector& s, Value vector) {
  if (s.op(vector) == Op::vector_constant) return address(s, VectorBytes(s, s.source.operands(vector)));
  return address(s, s[under_bitcast(s, vector)][0]);
}

void select_vector(Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  switch (inst.op()) {
    case Op::load: return s.produce(LATHE_SSE(MOVUPS, rm).pick(is_wide(inst.type())), address(s, inst[0]));
    case Op::store: return s.emit(LATHE_SSE(MOVUPS, mr).pick(is_wide(s.type(inst[0]))), address(s, inst[1]), inst[0]);
    case Op::bitcast: return s.alias(value, inst[0]);
    case Op::select: return select_by_branch(s, value);
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor: return select_logic(s, value);
    case Op::shuffle: return s.alias(value, select_shuffle(s, inst));
    case Op::build_vector: return s.alias(value, select_build_vector(s, inst));
    case Op::insert_lane: return s.alias(value, select_insert_lane(s, inst));
    case Op::extract_lane: return s.alias(value, select_extract_lane(s, inst));
    default: return select_from_table(s, inst);
  }
}

}  // namespace lathe::x86_64
