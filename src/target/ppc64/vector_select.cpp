// Selects vector arithmetic, loads, stores and constants.
//
// The legaliser has left only operations that are one instruction each or nearly so, which vector_legality.h names.

#include "target/ppc64/vector_select.h"

#include <algorithm>

#include "support/error.h"
#include "target/ppc64/vector_legality.h"

namespace lathe::ppc64 {

using ir::Op;
using machine::Opcode;

namespace {

VReg small_splat(Selector& s, i32 number) { return s.recipe(vr, VSPLTISW, number); }

// Shifts look at only the low bits of each amount, so -1 stands for 31.
VReg sign_bits(Selector& s) {
  const VReg ones = small_splat(s, -1);
  return s.hoistable(s.compute(vr, VSLW, ones, ones));
}

// lvx and stvx ignore an address's low four bits. lxvd2x and stxvd2x take any, but keep the double words in big-endian
// order.

VReg in_byte_order(Selector& s, VReg vector) {
  return s.is_big_endian() ? vector : s.compute(vr, XXPERMDI, vector, vector, 2);
}

VReg select_load(Selector& s, const ir::Inst& inst) {
  if (inst.access().alignment() >= vector_size) return s.compute(vr, LVX, indexed_address(s, inst[0]));
  if (s.has(Feature::vsx)) return in_byte_order(s, s.compute(vr, LXVD2X, indexed_address(s, inst[0])));
  // The blocks that hold the first byte and the last. They are one if the address is aligned after all.
  const Operand pointer = s.use(inst[0]);
  const IndexedAddress start{Operand::physical(r0), pointer};
  const VReg first = s.compute(vr, LVX, start);
  const VReg last = s.compute(vr, LVX, pointer, constant(s, vector_size - 1));
  if (s.is_big_endian()) return s.compute(vr, VPERM, first, last, s.compute(vr, LVSL, start));
  return s.compute(vr, VPERM, last, first, s.compute(vr, LVSR, start));
}

void select_store(Selector& s, const ir::Inst& inst) {
  const VReg vector = s.vreg(inst[0]);
  if (inst.access().alignment() >= vector_size) return s.emit(STVX, vector, indexed_address(s, inst[1]));
  if (s.has(Feature::vsx)) {
    const VReg ordered = in_byte_order(s, vector);
    return s.emit(STXVD2X, ordered, indexed_address(s, inst[1]));
  }
  s.emit(STVX, vector, scratch_address(s));
  for (const i32 offset : {0, 8}) {
    const VReg half = s.compute(gpr, LD, Address{s.scratch_slot(), Operand::immediate(offset)});
    s.emit(STD, half, address(s, inst[1], offset, 4));
  }
}

// The x of `xor x, -1`, or none.
Value inverted_operand(const Selector& s, Value value) {
  return s.op(value) == Op::bit_xor && s.is_constant(s[value][1], -1) ? s[value][0] : Value();
}

void select_and(Selector& s, const ir::Inst& inst) {
  for (const u32 side : {0, 1})
    if (const Value inverted = inverted_operand(s, inst[side]); inverted && s.is_in_block(inst[side]))
      return s.produce(VANDC, inst[1 - side], inverted);
  s.produce(VAND, inst[0], inst[1]);
}

// Only the low bits of each lane count, so the amount may as well be in every byte, and negative.
VReg uniform_amount(Selector& s, Value amount, u32 lane_bits) {
  if (s.op(amount) != Op::constant) return splat_low_byte(s, s.vreg(amount));
  const i32 count = static_cast<i32>(sign_extend(s[amount].bits(), floor_log2(lane_bits)));
  if (fits_signed(count, 5)) return s.recipe(vr, VSPLTISB, count);
  const VReg rest = s.recipe(vr, VSPLTISB, count < 0 ? count + 16 : count - 16);
  return s.hoistable(s.compute(vr, count < 0 ? VADDUBM : VSUBUBM, rest, s.recipe(vr, VSPLTISB, -16)));
}

// The product of the low halves, and above it the sum of the two mixed products.
void multiply_words(Selector& s, Value a, Value b) {
  const VReg sixteen = small_splat(s, -16);
  const VReg exchanged = s.compute(vr, VRLW, b, sixteen);
  const VReg mixed = s.compute(vr, VMSUMUHM, a, exchanged, small_splat(s, 0));
  const VReg low = s.compute(vr, VMULOUH, a, b);
  s.produce(VADDUWM, low, s.compute(vr, VSLW, mixed, sixteen));
}

// Between words and double words, the instructions use the first word of each double word.
VReg select_conversion(Selector& s, const ir::Inst& inst, Opcode opcode) {
  const VReg operand = s.vreg(inst[0]);
  if (!s.has(Feature::vsx)) return s.compute(vr, opcode, operand, 0);
  const u32 from = s.type(inst[0]).element_bits();
  const u32 to = inst.type().element_bits();
  if (from < to) return s.compute(vr, opcode, s.compute(vr, s.is_big_endian() ? VMRGHW : VMRGLW, operand, operand));
  const VReg result = s.compute(vr, opcode, operand);
  if (from == to) return result;
  const VReg in_low_words = s.compute(vr, VSLDOI, result, result, 12);
  return permute(s, in_low_words, in_low_words, permutation([](u32 at) { return at / 4 % 2 * 8 + 4 + at % 4; }));
}

// Each byte of vbpermq's control picks one bit of the result, the last the lowest. A number past 127 gives zero.
void select_signs(Selector& s, Value vector) {
  const ir::Type type = s.type(vector);
  VectorBytes control;
  control.fill(128);
  for (u32 lane = 0; lane < type.lanes(); ++lane)
    control[vector_size - 1 - lane] = lane_position(s, lane, type.element_bits() / 8) * 8;
  s.produce(MFVSRD, s.compute(vr, VBPERMQ, vector, vector_constant(s, control)));
}

void select_from_table(Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  const Opcode opcode = vector_opcode(s.subtarget.features, s.source, inst);
  if (opcode == machine::generic::nop) internal_error("no instruction for '", inst.op(), "' on ", inst.type());
  switch (inst.op()) {
    case Op::shl_all:
    case Op::lshr_all:
    case Op::ashr_all: return s.produce(opcode, inst[0], uniform_amount(s, inst[1], inst.type().element_bits()));
    case Op::convert_low: return s.alias(value, select_conversion(s, inst, opcode));
    case Op::copysign: return s.produce(opcode, inst[1], inst[0]);
    case Op::fma:
    case Op::fmuladd:
      if (opcode == VMADDFP) return s.produce(opcode, inst[0], inst[1], inst[2]);
      return s.produce(opcode, inst[2], inst[0], inst[1]);
    default: break;
  }
  // Adding -0 changes no product, not even +0.
  if (opcode == VMADDFP) return s.produce(opcode, inst[0], inst[1], sign_bits(s));
  if (opcode == VMLADDUHM) return s.produce(opcode, inst[0], inst[1], small_splat(s, 0));
  if (opcode == VMSUMUHM) return multiply_words(s, inst[0], inst[1]);
  if (ir::info(inst.op()).operands == 1) return s.produce(opcode, inst[0]);
  s.produce(opcode, inst[0], inst[1]);
}

}  // namespace

VReg vector_constant(Selector& s, const VectorBytes& bytes) {
  constexpr Opcode splats[] = {VSPLTISB, VSPLTISH, VSPLTISW};
  for (const u32 size : {4, 2, 1}) {
    if (!std::equal(bytes.begin() + size, bytes.end(), bytes.begin())) break;
    u64 bits = 0;
    for (u32 at = 0; at < size; ++at) bits = bits << 8 | bytes[at];
    if (const i64 number = sign_extend(bits, size * 8); fits_signed(number, 5))
      return s.recipe(vr, splats[size / 2], number);
    if (bits == 0x80000000) return sign_bits(s);
  }
  VectorBytes in_memory = bytes;
  if (!s.is_big_endian()) std::reverse(in_memory.begin(), in_memory.end());
  const VReg entry = pool_register(s, {in_memory.data(), vector_size}, vector_size);
  return s.hoistable(s.compute(vr, LVX, Operand::physical(r0), entry));
}

// An undefined lane repeats the first that is defined, so a splat stays one.
VReg materialize_vector(Selector& s, Value leaf) {
  VectorBytes bytes = {};
  if (s.op(leaf) == Op::zero_aggregate) return vector_constant(s, bytes);
  const Span<const Value> lanes = s.source.operands(leaf);
  const u32 size = vector_size / lanes.size();
  const auto first = std::find_if(lanes.begin(), lanes.end(), [&](Value lane) { return s.op(lane) == Op::constant; });
  for (u32 lane = 0; lane < lanes.size() && first != lanes.end(); ++lane) {
    const u64 bits = s[s.op(lanes[lane]) == Op::constant ? lanes[lane] : *first].bits();
    for (u32 i = 0; i < size; ++i) bytes[lane_position(s, lane, size) + i] = bits >> (size - 1 - i) * 8;
  }
  return vector_constant(s, bytes);
}

void select_vector(Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  switch (inst.op()) {
    case Op::load: return s.alias(value, select_load(s, inst));
    case Op::store: return select_store(s, inst);
    case Op::bitcast: return s.alias(value, inst[0]);
    case Op::select: return select_by_branch(s, value);
    case Op::bit_and: return select_and(s, inst);
    case Op::bit_or: return s.produce(VOR, inst[0], inst[1]);
    case Op::bit_xor:
      if (inverted_operand(s, value)) return s.produce(VNOR, inst[0], inst[0]);
      return s.produce(VXOR, inst[0], inst[1]);
    case Op::lane_select: return s.produce(VSEL, inst[2], inst[1], inst[0]);
    case Op::lane_signs: return select_signs(s, inst[0]);
    case Op::shuffle: return s.alias(value, select_shuffle(s, inst));
    case Op::build_vector: return s.alias(value, select_build_vector(s, inst));
    case Op::insert_lane: return s.alias(value, select_insert_lane(s, inst));
    case Op::extract_lane: return s.alias(value, extract_lane(s, inst.type(), s.vreg(inst[0]), s[inst[1]].bits()));
    default: return select_from_table(s, value);
  }
}

}  // namespace lathe::ppc64
