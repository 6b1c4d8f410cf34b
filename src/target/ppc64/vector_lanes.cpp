// Moves scalars into and out of the lanes of a vector register.
//
// POWER8 moves a double word straight between register files. Older processors must go through memory.

#include "target/ppc64/vector_select.h"

namespace lathe::ppc64 {

using ir::Op;
using ir::Type;
namespace types = ir::types;

namespace {

// A scalar in a vector register, whose other bytes hold anything.
struct Placed {
  VReg vector;
  u32 position;
};

bool moves_directly(const Selector& s) { return s.has(Feature::power8_vector) && s.has(Feature::direct_move); }

Address scratch_at(Selector& s, u32 offset) { return {s.scratch_slot(), Operand::immediate(static_cast<i32>(offset))}; }

Placed place(Selector& s, Type type, VReg scalar) {
  if (!moves_directly(s)) {
    emit_store(s, type, scalar, scratch_at(s, 0));
    return {s.compute(vr, LVX, scratch_address(s)), lane_position(s, 0, type.store_size())};
  }
  if (type == types::f64) return {s.compute(vr, XXPERMDI, scalar, scalar, 0), 0};
  if (type == types::f32) return {s.compute(vr, XSCVDPSPN, scalar), 0};
  return {s.compute(vr, MTVSRD, scalar), 8 - type.store_size()};
}

VReg splat(Selector& s, Type type, VReg scalar) {
  const Placed placed = place(s, type, scalar);
  if (type == types::f64 && moves_directly(s)) return placed.vector;
  return permute(s, placed.vector, placed.vector,
                 permutation([&](u32 at) { return placed.position + at % type.store_size(); }));
}

// The value that every defined lane has, if there is one.
Value only_value(const Selector& s, Span<const Value> lanes) {
  Value only;
  for (const Value lane : lanes) {
    if (s.op(lane) == Op::undef) continue;
    if (only && lane != only) return {};
    only = lane;
  }
  return only;
}

// Gives a vector register whose first double word is that of `lanes` which starts at `position`; none if undefined.
VReg build_double_word(Selector& s, Span<const Value> lanes, u32 position) {
  const Type type = s.type(lanes[0]);
  const u32 size = type.store_size();
  VReg whole;
  for (u32 end = 8; end > 0; end -= size) {
    const u32 start = end - size;
    const Value lane = lanes[lane_position(s, (position + start) / size, size) / size];
    if (s.op(lane) == Op::undef) continue;
    const VReg scalar = s.vreg(lane);
    if (type.is_float()) {
      const VReg placed = place(s, type, scalar).vector;
      whole = size == 8 ? placed : s.compute(vr, VMRGHW, placed, whole ? whole : placed);
    } else {
      whole = end == 8 ? scalar : s.compute(gpr, RLDIMI, whole ? whole : scalar, scalar, 64 - end * 8, start * 8);
    }
  }
  return !whole || type.is_float() ? whole : s.compute(vr, MTVSRD, whole);
}

VReg build_in_memory(Selector& s, Span<const Value> lanes) {
  const Type type = s.type(lanes[0]);
  // Making a constant may use the scratch slot too.
  VReg scalars[vector_size];
  for (u32 i = 0; i < lanes.size(); ++i)
    if (s.op(lanes[i]) != Op::undef) scalars[i] = s.vreg(lanes[i]);
  for (u32 i = 0; i < lanes.size(); ++i)
    if (scalars[i]) emit_store(s, type, scalars[i], scratch_at(s, i * type.store_size()));
  return s.compute(vr, LVX, scratch_address(s));
}

}  // namespace

IndexedAddress scratch_address(Selector& s) {
  return {Operand::physical(r0), Operand::use(s.compute(gpr, ADDI, scratch_at(s, 0)))};
}

VReg splat_low_byte(Selector& s, VReg number) { return splat(s, types::i8, number); }

bool is_built_from_one_value(const Selector& s, Value vector) {
  return s.op(vector) == Op::build_vector && only_value(s, s.source.operands(vector));
}

VReg select_build_vector(Selector& s, const ir::Inst& inst) {
  const Span<const Value> lanes = s.source.operands(inst);
  if (const Value only = only_value(s, lanes)) return splat(s, s.type(only), s.vreg(only));
  if (!moves_directly(s)) return build_in_memory(s, lanes);
  if (lanes.size() == 2 && inst.type().element().is_float()) {
    const u32 first = !s.is_big_endian();
    return s.compute(vr, XXPERMDI, lanes[first], lanes[1 - first], 0);
  }
  const VReg first = build_double_word(s, lanes, 0);
  const VReg second = build_double_word(s, lanes, 8);
  if (!second) return first ? first : vector_constant(s, {});
  return s.compute(vr, XXPERMDI, first ? first : second, second, 0);
}

VReg select_insert_lane(Selector& s, const ir::Inst& inst) {
  const Type type = s.type(inst[1]);
  const u32 start = lane_position(s, s[inst[2]].bits(), type.store_size());
  const Placed placed = place(s, type, s.vreg(inst[1]));
  return permute(s, s.vreg(inst[0]), placed.vector, permutation([&](u32 at) {
                   return at - start < type.store_size() ? vector_size + placed.position + at - start : at;
                 }));
}

VReg extract_lane(Selector& s, Type type, VReg vector, u32 lane) {
  const u32 size = type.store_size();
  if (!moves_directly(s)) {
    const VReg result = s.new_vreg(type);
    s.emit(STVX, vector, scratch_address(s));
    emit_load(s, type, result, scratch_at(s, lane * size));
    return result;
  }
  const u32 position = lane_position(s, lane, size);
  if (type == types::f64) return s.compute(fpr, XXPERMDI, vector, vector, position / 4);
  const u32 rotation = type == types::f32 ? position : position / 8 * 8;
  if (rotation) vector = s.compute(vr, VSLDOI, vector, vector, rotation);
  if (type == types::f32) return s.compute(fpr, XSCVSPDPN, vector);
  const VReg double_word = s.compute(gpr, MFVSRD, vector);
  const u32 end = (position + size) % 8;
  return end ? s.compute(gpr, RLDICL, double_word, end * 8, 0) : double_word;
}

}  // namespace lathe::ppc64
