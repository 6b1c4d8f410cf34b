// Makes vectors of constants and of scalars, and takes scalars out of them.

#include <algorithm>

#include "emit/data.h"
#include "target/aarch64/vector_select.h"

namespace lathe::aarch64 {
namespace {

using ir::Op;
using ir::Type;

std::optional<u32> as_byte_mask(u64 bits) {
  u32 mask = 0;
  for (u32 i = 0; i < 8; ++i) {
    const u8 byte = bits >> 8 * i;
    if (byte != 0 && byte != 0xff) return {};
    mask |= (byte & 1) << i;
  }
  return mask;
}

// One instruction that fills a register with copies of these 64 bits, if there is one.
VReg try_immediate(Selector& s, machine::RegClass reg_class, u64 bits) {
  const auto repeats = [&](int width) { return std::rotr(bits, width) == bits; };
  if (const auto mask = as_byte_mask(bits)) return s.recipe(reg_class, MOVI_2D, *mask);
  if (const auto small = encode_small_float(bits, 64)) return s.recipe(reg_class, FMOV_2D, *small);
  if (!repeats(32)) return {};
  if (repeats(8)) return s.recipe(reg_class, MOVI_16B, bits & 0xff);
  const u32 width = repeats(16) ? 16 : 32;
  for (const bool inverts : {false, true}) {
    const u64 lane = (inverts ? ~bits : bits) & low_mask(width);
    const u32 byte = std::countr_zero(lane) / 8;
    const Opcode first = width == 16 ? (inverts ? MVNI_8H_0 : MOVI_8H_0) : (inverts ? MVNI_4S_0 : MOVI_4S_0);
    if (lane >> 8 * byte <= 0xff) return s.recipe(reg_class, first + byte, lane >> 8 * byte);
  }
  if (const auto small = encode_small_float(bits & low_mask(32), 32)) return s.recipe(reg_class, FMOV_4S, *small);
  return {};
}

// An undefined lane repeats the first that is a constant, so a splat stays one. So does a lane that is no constant.
VReg constant_lanes(Selector& s, Type type, Span<const Value> lanes) {
  VectorBytes bytes = {};
  const u32 size = type.element_bits() / 8;
  const auto first = std::find_if(lanes.begin(), lanes.end(), [&](Value lane) { return s.op(lane) == Op::constant; });
  for (u32 i = 0; i < lanes.size() && first != lanes.end(); ++i)
    emit::store_integer(&bytes[i * size], s[s.op(lanes[i]) == Op::constant ? lanes[i] : *first].bits(), size, false);
  return vector_constant(s, bytes, type.store_size());
}

// Where a scalar is already in a vector register: a float, or what is taken from a lane.
std::optional<Lane> as_lane(const Selector& s, Value element) {
  const ir::Inst& inst = s[element];
  if (inst.op() == Op::extract_lane && s.may_absorb(element)) return Lane{inst[0], static_cast<u32>(s[inst[1]].bits())};
  return inst.type().is_float() ? std::optional(Lane{element, 0}) : std::nullopt;
}

VReg splat(Selector& s, Type type, Value element) {
  if (const std::optional<Lane> lane = as_lane(s, element))
    return s.compute(type, DUP_LANE_B + lane_log2(type), lane->vector, lane->index);
  return s.compute(type, DUP_B + lane_log2(type), element);
}

// A register whose first lane is the element.
VReg start_vector(Selector& s, Type type, Value element) {
  const std::optional<Lane> lane = as_lane(s, element);
  if (lane && lane->index == 0) return s.vreg(lane->vector);
  if (lane) return splat(s, type, element);
  if (!s.can_sink(element)) return from_general(s, type.element(), s.use(element));
  constexpr Opcode loads[] = {LDRB, LDRH, LDRS, LDRD};
  const VReg loaded = s.new_vreg(fpr);
  emit_load(s, loads[lane_log2(type)], loaded, element);
  return loaded;
}

}  // namespace

VReg vector_constant(Selector& s, const VectorBytes& bytes, u32 size) {
  u64 low = 0;
  for (u32 i = 8; i-- > 0;) low = low << 8 | bytes[i];
  if (size == 8 || std::equal(bytes.begin(), bytes.begin() + 8, bytes.begin() + 8))
    if (const VReg made = try_immediate(s, size == 8 ? fpr : vec, low)) return made;
  return pool_constant(s, {bytes.data(), size});
}

VReg materialize_vector(Selector& s, Value leaf) {
  return constant_lanes(s, s.type(leaf),
                        s.op(leaf) == Op::zero_aggregate ? Span<const Value>() : s.source.operands(leaf));
}

std::optional<u64> splat_bits(const Selector& s, Value vector) {
  if (s.op(vector) != Op::vector_constant) return {};
  std::optional<u64> bits;
  for (const Value lane : s.source.operands(vector)) {
    if (s.op(lane) == Op::undef) continue;
    if (bits && *bits != s[lane].bits()) return {};
    bits = s[lane].bits();
  }
  return bits;
}

VReg extract_lane(Selector& s, Type type, VReg vector, u32 index) {
  if (!type.is_float()) return s.compute(gpr, UMOV_B + lane_log2(type), vector, index);
  return index == 0 ? vector : s.compute(fpr, MOV_LANE_B + lane_log2(type), vector, index);
}

VReg insert_lane(Selector& s, Type type, VReg vector, Value element, u32 index) {
  const std::optional<Lane> lane = s.source.is_constant(element, 0) ? std::nullopt : as_lane(s, element);
  if (lane) return s.compute(type, INS_LANE_B + lane_log2(type), vector, index, lane->vector, lane->index);
  return s.compute(type, INS_B + lane_log2(type), vector, index, or_zero(s, element));
}

// Starts from the constants, from the first lane, or from a splat of the first that is defined.
VReg build_vector(Selector& s, const ir::Inst& inst) {
  const Type type = inst.type();
  const Span<const Value> lanes = s.source.operands(inst);
  const auto is_variable = [&](Value lane) { return s.op(lane) != Op::constant && s.op(lane) != Op::undef; };
  const auto first = std::find_if(lanes.begin(), lanes.end(), is_variable);
  const bool has_constants = first == lanes.end() || std::any_of(lanes.begin(), lanes.end(), [&](Value lane) {
                               return s.op(lane) == Op::constant;
                             });

  VReg vector;
  if (has_constants) {
    vector = constant_lanes(s, type, lanes);
  } else if (first == lanes.begin() && std::count(lanes.begin(), lanes.end(), *first) == 1) {
    vector = start_vector(s, type, *first);
  } else {
    vector = splat(s, type, *first);
  }
  for (u32 i = 0; i < lanes.size(); ++i)
    if (is_variable(lanes[i]) && (has_constants || lanes[i] != *first))
      vector = insert_lane(s, type, vector, lanes[i], i);
  return vector;
}

}  // namespace lathe::aarch64
