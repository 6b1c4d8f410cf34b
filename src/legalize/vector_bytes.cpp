// Finds the bytes of a register that are zero, and drops work on bytes that nothing reads.
//
// Optimisers spell a widening product as masks, shuffles and a full-width `mul`, and a saturating pack as a `trunc`.
// Knowing bytes is enough to get the instruction back, and a set of bytes, unlike one of lanes, survives a bitcast.

#include "legalize/vector_builder.h"

namespace lathe::legalize {

using namespace ir;

namespace {

constexpr u32 max_depth = 5;

u32 lane_size(Type type) { return type.element_bits() / 8; }

u64 bytes_of_lane(Type type, u64 bytes, u32 lane) {
  return bytes >> lane * lane_size(type) & low_mask(lane_size(type));
}

}  // namespace

// Repeats in every lane a set of one lane's bytes, which counts them from the least significant.
u64 VectorBuilder::in_each_lane(Type type, u64 bytes) const {
  const u32 size = lane_size(type);
  u64 one = 0;
  for (u32 rank = 0; rank < size; ++rank) one |= (bytes >> rank & 1) << by_significance(rank, size);
  u64 all = 0;
  for (u32 lane = 0; lane < type.lanes(); ++lane) all |= one << lane * size;
  return all;
}

// The bytes of a constant that hold `byte`. Selection makes undefined lanes what suits it, so they hold nothing.
u64 VectorBuilder::bytes_equal_to(Value constant, u8 byte) const {
  if (function_.op(constant) != Op::vector_constant) return 0;
  const u32 size = lane_size(type(constant));
  u64 bytes = 0;
  u32 at = 0;
  for (const Value lane : function_.operands(constant))
    for (u32 i = 0; i < size; ++i, ++at)
      if (function_.op(lane) == Op::constant && (function_[lane].bits() >> by_significance(i, size) * 8 & 255) == byte)
        bytes |= u64{1} << at;
  return bytes;
}

u64 VectorBuilder::zero_bytes(Value vector, u32 depth) const {
  vector = without_bitcasts(function_, vector);
  const Inst& inst = function_[vector];
  const Type whole = inst.type();
  if (inst.op() == Op::vector_constant) return bytes_equal_to(vector, 0);
  if (depth == max_depth) return 0;
  auto of_operand = [&](u32 index) { return zero_bytes(inst[index], depth + 1); };
  switch (inst.op()) {
    case Op::bit_and: return of_operand(0) | of_operand(1);
    case Op::bit_or:
    case Op::bit_xor: return of_operand(0) & of_operand(1);
    case Op::lane_select: return of_operand(1) & of_operand(2);
    case Op::shl_all:
    case Op::lshr_all: {
      if (function_.op(inst[1]) != Op::constant) return 0;
      const u32 cleared = std::min<u64>(function_[inst[1]].bits() / 8, lane_size(whole));
      return in_each_lane(whole, inst.op() == Op::shl_all ? low_mask(cleared) : ~low_mask(lane_size(whole) - cleared));
    }
    case Op::convert_low:
      return inst.reduction() == Op::zext ? in_each_lane(whole, ~low_mask(lane_size(type(inst[0])))) : 0;
    case Op::shuffle: {
      const u64 operands[] = {of_operand(0), of_operand(1)};
      const u32 count = type(inst[0]).lanes();
      u64 bytes = 0;
      for (u32 lane = 0; lane < whole.lanes(); ++lane)
        if (const i32 index = function_.mask(inst)[lane]; index >= 0)
          bytes |= bytes_of_lane(whole, operands[index / count], index % count) << lane * lane_size(whole);
      return bytes;
    }
    default: return 0;
  }
}

bool VectorBuilder::fits_unsigned(Value vector, u32 bits) const {
  const u64 high = in_each_lane(type(vector), ~low_mask(bits / 8));
  return (zero_bytes(vector) & high) == high;
}

Value VectorBuilder::keeping_bytes(Value vector, u64 bytes, u32 depth) {
  const Inst inst = function_[without_bitcasts(function_, vector)];
  const Type whole = inst.type();
  if (depth == max_depth) return vector;
  if (inst.op() == Op::bit_and) {
    for (const u32 side : {0, 1})
      if ((bytes_equal_to(inst[side], 255) & bytes) == bytes)
        return view(type(vector), keeping_bytes(inst[1 - side], bytes, depth + 1));
  }
  if (inst.op() != Op::shuffle || type(inst[0]) != whole) return vector;

  const Span<const i32> mask = function_.mask(inst);
  const u32 count = whole.lanes();
  u64 needed[2] = {};
  for (u32 lane = 0; lane < count; ++lane)
    if (mask[lane] >= 0)
      needed[mask[lane] / count] |= bytes_of_lane(whole, bytes, lane) << mask[lane] % count * lane_size(whole);
  const Value operands[] = {keeping_bytes(inst[0], needed[0], depth + 1), keeping_bytes(inst[1], needed[1], depth + 1)};
  if (operands[0] == inst[0] && operands[1] == inst[1]) return vector;
  return view(type(vector), generate(whole, [&](u32 lane) {
                const bool is_kept = mask[lane] >= 0 && bytes_of_lane(whole, bytes, lane);
                return is_kept ? LaneSource{operands[mask[lane] / count], mask[lane] % count} : LaneSource{};
              }));
}

}  // namespace lathe::legalize
