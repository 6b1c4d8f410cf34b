// Moves scalars into and out of the lanes of a vector. A float never leaves the VFP registers on the way.

#include "target/arm/vector_select.h"

namespace lathe::arm {

using ir::Op;
using ir::Type;
namespace types = ir::types;

namespace {

Operand part_with(VReg whole, u32 byte, u32 part_width) {
  return Operand::use(whole).at_part(byte / 4 / part_width * part_width);
}

VReg splat(Selector& s, Type type, Value scalar) {
  if (type.element() == types::f64) {
    const Operand only = s.use(scalar);
    return is_quad(type) ? join_halves(s, only, only) : only.vreg();
  }
  if (const VReg loaded = try_load_to_all_lanes(s, type, scalar)) return loaded;
  return neon(s, form_for(type, type.element() == types::f32 ? VDUP_wordd : VDUPd), {s.use(scalar)}, lanes_of(type));
}

VReg insert(Selector& s, VReg whole, u32 index, Value scalar) {
  const Type type = s.type(scalar);
  if (type == types::f64) {
    const Operand number = s.use(scalar);
    return update_part(s, VORRd_into, part_with(whole, index * 8, double_width), 2, {number, number});
  }
  if (const VReg loaded = try_load_to_lane(s, whole, index, scalar)) return loaded;
  if (type == types::f32)
    return update_part(s, VMOVS_into, part_with(whole, index * 4, single_width), 1, {s.use(scalar)});
  return write_lane(s, whole, index, lanes_of(type), s.vreg(scalar));
}

// The constant lanes, with zeros between them. None if they are too few to be worth that.
VReg try_constant_lanes(Selector& s, Type type, Span<const Value> lanes) {
  std::array<u8, 16> bytes = {};
  const u32 size = type.element_bits() / 8;
  u32 count = 0;
  for (u32 lane = 0; lane < lanes.size(); ++lane) {
    if (s.op(lanes[lane]) != Op::constant) continue;
    ++count;
    for (u32 i = 0; i < size; ++i) bytes[lane * size + i] = s[lanes[lane]].bits() >> i * 8;
  }
  return count < 2 ? VReg() : vector_constant(s, {bytes.data(), type.store_size()});
}

}  // namespace

VReg read_lane(Selector& s, Lane lane, Lanes lanes) {
  return neon(s, lanes.size == 2 ? VMOV_from_word : VMOV_from_lane, {lane.half, number(lane.index)},
              {lanes.size, true});
}

VReg write_lane(Selector& s, VReg whole, u32 index, Lanes lanes, VReg core) {
  const Operand half = part_with(whole, index << lanes.size, double_width);
  return update_part(s, VMOV_to_lane, half, 0, {Operand::use(core), number(index % (8 >> lanes.size))}, lanes);
}

Value only_lane_value(const Selector& s, Value vector) {
  if (s.op(vector) != Op::build_vector) return {};
  Value only;
  for (const Value lane : s.source.operands(vector)) {
    if (s.op(lane) == Op::undef) continue;
    if (only && lane != only) return {};
    only = lane;
  }
  return only;
}

VReg select_build_vector(Selector& s, const ir::Inst& inst) {
  const Type type = inst.type();
  const Span<const Value> lanes = s.source.operands(inst);
  if (const Value only = only_lane_value(s, s.current())) return splat(s, type, only);
  const VReg constants = try_constant_lanes(s, type, lanes);
  auto is_needed = [&](Value lane) { return s.op(lane) != Op::undef && !(constants && s.op(lane) == Op::constant); };
  auto is_in_core = [&](Value lane) { return is_needed(lane) && s.type(lane) == types::i32 && !s.can_sink(lane); };
  VReg whole = constants ? constants : s.recipe(type, machine::generic::undef);
  for (u32 index = 0; index < lanes.size(); ++index) {
    if (index % 2 == 0 && is_in_core(lanes[index]) && is_in_core(lanes[index + 1])) {
      const OperandList words{s.use(lanes[index]), s.use(lanes[index + 1])};
      whole = update_part(s, VMOVDRR_into, part_with(whole, index++ * 4, double_width), 2, words);
    } else if (is_needed(lanes[index])) {
      whole = insert(s, whole, index, lanes[index]);
    }
  }
  return whole;
}

VReg select_insert_lane(Selector& s, const ir::Inst& inst) {
  return inst.type().lanes() == 1 ? s.vreg(inst[1]) : insert(s, s.vreg(inst[0]), s[inst[2]].bits(), inst[1]);
}

VReg select_extract_lane(Selector& s, const ir::Inst& inst) {
  const Lane lane = lane_of(s, inst[0], s[inst[1]].bits());
  if (inst.type() == types::f64) return own_register(s, lane.half, false);
  return inst.type() == types::f32 ? neon(s, VMOVS, {lane.word()}) : read_lane(s, lane, lanes_of(inst.type()));
}

}  // namespace lathe::arm
