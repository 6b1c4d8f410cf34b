// Moves scalars into and out of the lanes of vector registers.
//
// A float already is the first lane of its register. An integer crosses by MOVD, PINSR or PEXTR, of which SSE2 has
// only the forms for words. A YMM register is dealt with a half at a time.

#include <algorithm>

#include "target/x86_64/shuffle.h"

namespace lathe::x86_64 {
namespace {

using ir::Op;
using machine::Opcode;
using Mask = Shuffler::Mask;
using Values = Span<const Value>;

bool is_variable(const Selector& s, Value lane) { return s.op(lane) != Op::constant && s.op(lane) != Op::undef; }

// A register whose first lane is the scalar. An integer of 32 or 64 bits has zeros after it.
VReg in_first_lane(Selector& s, Value scalar) {
  const ir::Type type = s.type(scalar);
  if (type.bits() >= 32 && s.can_sink(scalar)) {
    const Address from = address(s, s[scalar][0]);
    return s.compute(vec128, type.bits() == 64 ? MOVQI2PQIrm : MOVDI2PDIrm, from);
  }
  if (type.is_float()) return s.compute(vec128, machine::generic::copy, scalar);
  return s.compute(vec128, type.bits() == 64 ? MOV64toPQIrr : MOVDI2PDIrr, scalar);
}

VReg insert_byte_by_word(Selector& s, VReg vector, Value byte, u32 lane) {
  const VReg others =
      s.compute(gpr32, AND32ri, s.compute(gpr32, PEXTRWrri, vector, lane / 2), lane % 2 ? 0x00ff : 0xff00);
  const VReg placed = lane % 2 ? s.compute(gpr32, SHL32ri, byte, 8) : zero_extended(s, byte);
  return s.compute(vec128, PINSRWrri, vector, s.compute(gpr32, OR32rr, others, placed), lane / 2);
}

VReg insert(Selector& s, VReg vector, Value scalar, u32 lane) {
  const ir::Type type = s.type(scalar);
  const u32 size = type.store_size();
  const bool has_sse4 = s.has(Feature::sse4_1);
  if (size == 8 && s.can_sink(scalar))
    return s.compute(vec128, lane ? MOVHPSrm : MOVLPSrm, vector, address(s, s[scalar][0]));
  if (size == 4 && type.is_float() && has_sse4 && s.can_sink(scalar))
    return s.compute(vec128, INSERTPSrmi, vector, address(s, s[scalar][0]), lane << 4);
  if (!type.is_float() && (size == 2 || has_sse4)) {
    constexpr Opcode from_register[] = {PINSRBrri, PINSRWrri, PINSRDrri, PINSRQrri};
    constexpr Opcode from_memory[] = {PINSRBrmi, PINSRWrmi, PINSRDrmi, PINSRQrmi};
    if (s.can_sink(scalar))
      return s.compute(vec128, from_memory[floor_log2(size)], vector, address(s, s[scalar][0]), lane);
    return s.compute(vec128, from_register[floor_log2(size)], vector, scalar, lane);
  }
  if (size == 1) return insert_byte_by_word(s, vector, scalar, lane);
  const Mask mask = Mask::of(size, [&](u32 i) { return i == lane ? 16 / size : i; });
  return Shuffler(s, type.is_float()).shuffle(mask, vector, in_first_lane(s, scalar));
}

// Joins neighbours, then pairs of them, and so on. None if no lane is defined.
VReg build_by_unpacking(Selector& s, Values lanes) {
  if (std::ranges::all_of(lanes, [&](Value lane) { return s.op(lane) == Op::undef; })) return {};
  if (std::ranges::none_of(lanes, [&](Value lane) { return is_variable(s, lane); }))
    return vector_constant(s, VectorBytes(s, lanes));
  if (lanes.size() == 1) return in_first_lane(s, lanes[0]);
  const ir::Type type = s.type(lanes[0]);
  const u32 half = lanes.size() / 2;
  const VReg low = build_by_unpacking(s, lanes.first(half));
  if (low && type.bits() == 64 && s.can_sink(lanes[1])) return insert(s, low, lanes[1], 1);
  const VReg high = build_by_unpacking(s, lanes.last(half));
  return high ? Shuffler(s, type.is_float()).unpack(half * type.store_size(), false, low ? low : high, high) : low;
}

// Of 128 bits. None if no lane is defined.
VReg build(Selector& s, Values lanes) {
  const ir::Type type = s.type(lanes[0]);
  const u32 variables = std::ranges::count_if(lanes, [&](Value lane) { return is_variable(s, lane); });
  const bool has_constants = std::ranges::any_of(lanes, [&](Value lane) { return s.op(lane) == Op::constant; });
  const bool can_insert = type.bits() == 16 || (!type.is_float() && s.has(Feature::sse4_1));
  if (variables == 0 || !(can_insert || (has_constants && variables == 1))) return build_by_unpacking(s, lanes);

  const VectorBytes constants(s, lanes);
  const bool first_clears_rest =
      type.bits() >= 32 && (!type.is_float() || s.can_sink(lanes[0])) && constants.are_all(0);
  const bool starts_with_first = is_variable(s, lanes[0]) && (!has_constants || first_clears_rest);
  VReg vector = starts_with_first ? in_first_lane(s, lanes[0]) : vector_constant(s, constants);
  for (u32 lane = starts_with_first; lane < lanes.size(); ++lane)
    if (is_variable(s, lanes[lane])) vector = insert(s, vector, lanes[lane], lane);
  return vector;
}

VReg extract(Selector& s, VReg vector, ir::Type type, u32 lane) {
  const u32 size = type.store_size();
  if (!type.is_float() && lane != 0 && (size == 2 || s.has(Feature::sse4_1))) {
    constexpr Opcode by_size[] = {PEXTRBrri, PEXTRWrri, PEXTRDrri, PEXTRQrri};
    return s.compute(type, by_size[floor_log2(size)], vector, lane);
  }
  if (size == 1 && lane != 0) {
    const VReg word = s.compute(gpr32, PEXTRWrri, vector, lane / 2);
    return lane % 2 ? s.compute(gpr32, SHR32ri, word, 8) : word;
  }
  const Mask to_front = Mask::of(size, [&](u32 i) -> i32 { return i == 0 ? lane : unset; });
  const VReg first = Shuffler(s, type.is_float()).shuffle(to_front, vector, {});
  return type.is_float() ? first : s.compute(type, size == 8 ? MOVPQIto64rr : MOVPDI2DIrr, first);
}

}  // namespace

VReg register_half(Selector& s, VReg wide, u32 which) {
  return which ? s.compute(vec128, VEXTRACTF128rri, wide, 1) : s.compute(vec128, machine::generic::copy, wide);
}

VReg join_halves(Selector& s, VReg low, VReg high) {
  const VReg wide = low ? s.compute(vec256, machine::generic::copy, low) : s.recipe(vec256, V_SET0);
  return high ? s.compute(vec256, VINSERTF128rri, wide, high, 1) : wide;
}

VReg select_build_vector(Selector& s, const ir::Inst& inst) {
  const Values lanes = s.source.operands(inst);
  if (!is_wide(inst.type())) {
    const VReg built = build(s, lanes);
    return built ? built : s.recipe(vec128, V_SET0);
  }
  const VReg low = build(s, lanes.first(lanes.size() / 2));
  return join_halves(s, low, build(s, lanes.last(lanes.size() / 2)));
}

VReg select_insert_lane(Selector& s, const ir::Inst& inst) {
  const VReg vector = s.vreg(inst[0]);
  const u32 lane = s[inst[2]].bits();
  if (!is_wide(inst.type())) return insert(s, vector, inst[1], lane);
  const u32 count = inst.type().lanes() / 2;
  const VReg half = insert(s, register_half(s, vector, lane / count), inst[1], lane % count);
  return s.compute(vec256, VINSERTF128rri, vector, half, lane / count);
}

VReg select_extract_lane(Selector& s, const ir::Inst& inst) {
  const VReg vector = s.vreg(inst[0]);
  const u32 lane = s[inst[1]].bits();
  const u32 count = 128 / inst.type().bits();
  return extract(s, is_wide(s.type(inst[0])) ? register_half(s, vector, lane / count) : vector, inst.type(),
                 lane % count);
}

}  // namespace lathe::x86_64
