// Selects shuffles.
//
// A mask is restated on the widest lanes that move together, and compared with what each fixed instruction does.
// Failing that, two lanes are moved one by one, and any more are looked up with TBL.

#include "machine/lane_mask.h"
#include "target/aarch64/vector_select.h"

namespace lathe::aarch64 {
namespace {

using ir::Op;
using ir::Type;
using machine::LaneMask;

LaneMask mask_of(const Selector& s, const ir::Inst& inst) {
  return {s.source.mask(inst), inst.type().element_bits() / 8};
}

// A shuffle whose operands are as wide as its result.
class Shuffle {
 public:
  Shuffle(Selector& s, const LaneMask& mask, VReg first, VReg second)
      : s(s),
        mask_(mask),
        operands_{first, second},
        type_(Type::vector(Type::integer(mask.lane_bytes() * 8), mask.size())),
        log2_(floor_log2(mask.lane_bytes())) {}

  // None if no one instruction does it with the operands in this order.
  VReg try_one_instruction() {
    const auto [first, second] = operands_;
    if (mask_.is_identity()) return first;
    if (const std::optional<u32> lane = mask_.repeated_lane())
      return s.compute(type_, DUP_LANE_B + log2_, operands_[*lane / mask_.size()], *lane % mask_.size());
    if (const std::optional<u32> start = mask_.run_start())
      return s.compute(type_, VEXT, first, second, *start << log2_, byte_shape(type_));
    if (const std::optional<u32> group = mask_.reversed_group(); group && *group << log2_ <= 8) return reverse(*group);

    constexpr std::pair<LaneMask::Pairing, std::array<Opcode, 2>> pairings[] = {
        {LaneMask::Pairing::zip, {VZIP1, VZIP2}},
        {LaneMask::Pairing::unzip, {VUZP1, VUZP2}},
        {LaneMask::Pairing::transpose, {VTRN1, VTRN2}}};
    for (const auto& [pairing, opcodes] : pairings)
      for (const u32 which : {0, 1})
        if (mask_.is_result_of(pairing, which)) return s.compute(type_, opcodes[which], first, second, shape_of(type_));
    const std::optional<u32> lane = mask_.replaced_lane();
    return lane ? replace(first, *lane) : VReg();
  }

  VReg select_any() {
    if (mask_.reversed_group()) {
      const VReg halves = reverse(mask_.size() / 2);
      return s.compute(vec, VEXT, halves, halves, 8, shape_16b);
    }
    for (const u32 base : {0, 1}) {
      const auto is_misplaced = [&](u32 lane) {
        return mask_[lane] >= 0 && mask_[lane] != i32(base * mask_.size() + lane);
      };
      u32 misplaced = 0;
      for (u32 lane = 0; lane < mask_.size(); ++lane) misplaced += is_misplaced(lane);
      if (misplaced > 2) continue;
      VReg result = operands_[base];
      for (u32 lane = 0; lane < mask_.size(); ++lane)
        if (is_misplaced(lane)) result = replace(result, lane);
      return result;
    }
    return look_up();
  }

 private:
  VReg reverse(u32 group) {
    const u32 bytes = group << log2_;
    return s.compute(type_, bytes == 2 ? VREV16 : bytes == 4 ? VREV32 : VREV64, operands_[0], shape_of(type_));
  }

  VReg replace(VReg whole, u32 lane) {
    const u32 source = mask_[lane];
    return s.compute(type_, INS_LANE_B + log2_, whole, lane, operands_[source / mask_.size()], source % mask_.size());
  }

  // The positions of the bytes, counted from `start`. TBL gives zero for one that is out of range, and TBX keeps it.
  VReg positions(i32 start) {
    VectorBytes bytes = {};
    for (u32 at = 0; at < type_.store_size(); ++at)
      bytes[at] = static_cast<u8>(mask_[at >> log2_] * mask_.lane_bytes() + at % mask_.lane_bytes() - start);
    return vector_constant(s, bytes, type_.store_size());
  }

  VReg look_up() {
    const Shape shape = byte_shape(type_);
    const bool joins = mask_.reads(1) && shape == shape_8b;
    const VReg table = joins ? s.compute(vec, VZIP1, operands_[0], operands_[1], shape_2d) : operands_[0];
    const VReg result = s.compute(type_, VTBL1, table, positions(0), shape);
    return joins || !mask_.reads(1) ? result : s.compute(vec, VTBX1, result, operands_[1], positions(16), shape);
  }

  Selector& s;
  const LaneMask mask_;
  const VReg operands_[2];
  const Type type_;
  const u32 log2_;
};

VReg permute(Selector& s, LaneMask mask, Value first, Value second) {
  if (first == second) mask = mask.with_operands_alike();
  if (!mask.reads(0) && mask.reads(1)) return permute(s, mask.with_operands_exchanged(), second, first);
  while (const std::optional<LaneMask> wider = mask.lane_bytes() < 8 ? mask.widened() : std::nullopt) mask = *wider;

  const VReg a = s.vreg(first);
  const VReg b = mask.reads(1) ? s.vreg(second) : a;
  Shuffle shuffle(s, mask, a, b);
  if (const VReg result = shuffle.try_one_instruction()) return result;
  if (mask.reads(1))
    if (const VReg result = Shuffle(s, mask.with_operands_exchanged(), b, a).try_one_instruction()) return result;
  return shuffle.select_any();
}

// Two halves of one register need not be taken apart first.
VReg try_halves(Selector& s, const ir::Inst& inst) {
  const Value whole = whole_of(s, without_bitcasts(s, inst[0]), 0);
  if (!whole || whole != whole_of(s, without_bitcasts(s, inst[1]), 1)) return {};
  const Span<const i32> mask = s.source.mask(inst);
  i32 indices[LaneMask::max_lanes];
  for (u32 lane = 0; lane < mask.size() * 2; ++lane) indices[lane] = lane < mask.size() ? mask[lane] : -1;
  return permute(s, {{indices, mask.size() * 2}, inst.type().element_bits() / 8}, whole, whole);
}

}  // namespace

Value without_bitcasts(const Selector& s, Value vector) {
  while (s.op(vector) == Op::bitcast && s.type(s[vector][0]).is_vector()) vector = s[vector][0];
  return vector;
}

Value whole_of(const Selector& s, Value half, u32 which) {
  const ir::Inst& inst = s[half];
  if (inst.op() != Op::shuffle || inst.type().bits() != 64 || s.type(inst[0]).bits() != 128) return {};
  return (s.source.mask(inst)[0] != 0) == (which == 1) ? inst[0] : Value();
}

std::optional<Lane> repeated_lane(const Selector& s, Value vector) {
  const ir::Inst& inst = s[vector];
  if (inst.op() != Op::shuffle || inst.type() != s.type(inst[0])) return {};
  const std::optional<u32> lane = mask_of(s, inst).repeated_lane();
  if (!lane) return {};
  return Lane{inst[*lane / inst.type().lanes()], *lane % inst.type().lanes()};
}

VReg select_shuffle(Selector& s, const ir::Inst& inst) {
  const Type type = inst.type();
  if (type.bits() < s.type(inst[0]).bits())
    return s.source.mask(inst)[0] == 0 ? s.vreg(inst[0]) : s.compute(fpr, MOV_LANE_D, inst[0], 1);
  if (type.bits() > s.type(inst[0]).bits())
    return s.op(inst[1]) == Op::undef ? s.vreg(inst[0]) : s.compute(vec, VZIP1, inst[0], inst[1], shape_2d);

  // A splat of a scalar arrives as a vector with just that lane, and a shuffle.
  if (const std::optional<Lane> lane = repeated_lane(s, s.current()); lane && s.op(lane->vector) == Op::build_vector) {
    const Value element = s.source.operands(lane->vector)[lane->index];
    if (s.can_fold(lane->vector) && s.can_sink(element))
      return s.compute(type, LD1R_B + lane_log2(type), s[element][0]);
    if (!type.element().is_float()) return s.compute(type, DUP_B + lane_log2(type), element);
  }
  if (const VReg result = type.bits() == 64 ? try_halves(s, inst) : VReg()) return result;
  return permute(s, mask_of(s, inst), inst[0], inst[1]);
}

}  // namespace lathe::aarch64
