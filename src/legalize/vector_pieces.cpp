// Lays vectors out in pieces, and moves lanes between them.

#include "legalize/vector_pieces.h"

#include <algorithm>

namespace lathe::legalize {

using namespace ir;

namespace {

bool is_register_width(u32 bits) { return bits >= 8 && bits <= 64 && std::has_single_bit(bits); }

}  // namespace

// Void if there is none.
Type VectorLayout::register_for(Type lane, u32 lanes) const {
  Type best;
  for (u32 count = std::max(2U, 64 / lane.bits()); count * lane.bits() <= max_register_lanes * 8; count *= 2) {
    if (!legality_.has_type(Type::vector(lane, count))) continue;
    best = Type::vector(lane, count);
    if (count >= lanes) break;
  }
  return best;
}

// Widens integer lanes until they fill a register. Void if no register can take them.
Type VectorLayout::with_promoted_lanes(Type type) const {
  Type promoted;
  for (u32 bits = std::max(8U, std::bit_ceil(type.element_bits())); bits <= 64; bits *= 2) {
    const Type piece = register_for(Type::integer(bits), type.lanes());
    if (piece.is_void()) break;
    promoted = type.with_element(piece.element());
    if (piece.lanes() <= std::bit_ceil(type.lanes())) break;
  }
  return promoted;
}

Type VectorLayout::piece_type(Type type) const {
  Type lane = type.element();
  if (type.lanes() == 1) return type.is_vector() && legality_.has_type(type) ? type : lane;
  if (lane == types::i1) lane = with_promoted_lanes(type).element();
  if (lane.is_pointer() || lane.bits() == 16) lane = lane.as_integer();
  const Type piece = is_register_width(lane.bits()) ? register_for(lane, type.lanes()) : types::none;
  return piece.is_void() ? type.element() : piece;
}

// This follows LLVM's TargetLoweringBase::getVectorTypeBreakdown, which no ABI document describes.
Type VectorLayout::passed_as(Type type) const {
  const bool has_odd_lanes = type.element().is_integer() && !is_register_width(type.element_bits());
  if (type.lanes() == 1) return types::none;
  if (std::has_single_bit(type.lanes())) {
    const bool is_short = legality_.limits.promotes_short_vectors && type.element().is_integer() &&
                          piece_type(type).lanes() > type.lanes();
    if (!has_odd_lanes && !is_short) return is_in_registers(type) ? type : types::none;
    const Type promoted = with_promoted_lanes(type);
    return !promoted.is_void() && legality_.has_type(promoted) ? promoted : types::none;
  }
  return !has_odd_lanes && piece_type(type).lanes() == std::bit_ceil(type.lanes()) ? type : types::none;
}

Pieces PieceBuilder::constant(const Function& source, Value leaf) {
  const Type type = source.type(leaf);
  const Type piece = layout.piece_type(type);
  if (source.op(leaf) == Op::undef) return each_piece(type, [&](u32) { return build_.undef(piece); });
  const Values lanes = source.operands(leaf);
  auto copy_lane = [&](u32 index) {
    if (index >= lanes.size() || source.op(lanes[index]) == Op::undef) return build_.undef(piece.element());
    const Inst& lane = source[lanes[index]];
    if (lane.op() == Op::wide_constant) return build_.wide_constant(piece, source.wide_words(lane));
    return build_.constant(piece.element(), is_mask(type) ? -lane.bits() : lane.bits());
  };
  return each_piece(type, [&](u32 index) {
    if (!piece.is_vector()) return copy_lane(index);
    return build_.build_vector(piece,
                               collect(piece.lanes(), [&](u32 i) { return copy_lane(index * piece.lanes() + i); }));
  });
}

Pieces PieceBuilder::splat(Type type, u64 bits) {
  const Value piece = build_.constant(layout.piece_type(type), bits);
  return each_piece(type, [&](u32) { return piece; });
}

Value PieceBuilder::lane(const Pieces& vector, u32 index) {
  const Type element = vector.type.element();
  if (!is_in_registers(vector)) return vector.parts[vector.type.is_vector() ? index : 0];
  const LaneSource source = locate(vector, index);
  const Value stored = vectors_.lane(source.vector, source.lane);
  if (function_.op(stored) == Op::constant) return build_.constant(element, function_[stored].bits());
  if (function_.op(stored) == Op::undef) return build_.undef(element);
  return build_.cast(is_mask(vector.type) ? Op::trunc : Op::bitcast, element, stored);
}

Value PieceBuilder::to_stored(Value element, Type stored) {
  const Inst inst = function_[element];
  const bool is_flag = inst.type() == types::i1;
  if (inst.op() == Op::undef) return build_.undef(stored);
  if (inst.op() == Op::constant) return build_.constant(stored, is_flag ? -inst.bits() : inst.bits());
  return build_.cast(is_flag ? Op::sext : Op::bitcast, stored, element);
}

Pieces PieceBuilder::from_lanes(Type type, Values lanes) {
  const Type piece = layout.piece_type(type);
  if (!piece.is_vector()) return {type, function_.arena().copy(lanes)};
  return each_piece(type, [&](u32 index) {
    return vectors_.from_lanes(piece, collect(piece.lanes(), [&](u32 i) {
                                 const u32 at = index * piece.lanes() + i;
                                 return at < lanes.size() ? to_stored(lanes[at], piece.element())
                                                          : build_.undef(piece.element());
                               }));
  });
}

Pieces PieceBuilder::insert(const Pieces& vector, Value element, u32 index) {
  const Type piece = piece_type(vector);
  const Span<Value> parts = function_.arena().copy(vector.parts);
  Value& part = parts[index / piece.lanes()];
  part =
      piece.is_vector() ? vectors_.insert(part, to_stored(element, piece.element()), index % piece.lanes()) : element;
  return {vector.type, parts};
}

Pieces PieceBuilder::shuffle(Pieces a, Pieces b, Span<const i32> mask) {
  const Type type = with_lanes(a.type, mask.size());
  const u32 count = a.type.lanes();
  if (!is_in_registers(a) || !layout.is_in_registers(type)) {
    return from_lanes(type, collect(mask.size(), [&](u32 i) {
                        const u32 index = mask[i];
                        return mask[i] < 0 ? build_.undef(type.element()) : lane(index < count ? a : b, index % count);
                      }));
  }
  if (is_mask(type)) {
    const u32 width = common_mask_width(a, b);
    a = mask_at(a, width);
    b = mask_at(b, width);
  }
  const Pieces stored = generate(with_lanes(as_stored(a).type, mask.size()), [&](u32 i) {
    const u32 index = mask[i];
    return mask[i] < 0 ? LaneSource{} : locate(index < count ? a : b, index % count);
  });
  return {type, stored.parts};
}

Pieces PieceBuilder::slice(const Pieces& vector, u32 first, u32 count) {
  return generate(with_lanes(vector.type, count), [&](u32 i) { return locate(vector, first + i); });
}

Pieces PieceBuilder::usual_form(const Pieces& vector) {
  if (!is_mask(vector.type) || !is_in_registers(vector)) return vector;
  return {vector.type, mask_at(vector, layout.piece_type(vector.type).element_bits()).parts};
}

// The mask as a vector of integers.
Pieces PieceBuilder::mask_at(const Pieces& mask, u32 lane_bits) {
  const Pieces stored = as_stored(mask);
  const Type to = mask.type.with_element(Type::integer(lane_bits));
  if (stored.type == to) return stored;
  if (std::ranges::all_of(mask.parts, [&](Value part) {
        return function_[part].has(OpInfo::leaf) && function_[part].has(OpInfo::floating);
      })) {
    return from_lanes(to, collect(to.lanes(), [&](u32 i) { return to_stored(lane(mask, i), to.element()); }));
  }
  return lane_bits > stored.type.element_bits() ? extend(Op::sext, stored, to, true)
                                                : truncate(stored, to, Fit::as_signed);
}

// Narrow masks take fewer registers, and a constant is as cheap at one width as at another.
u32 PieceBuilder::common_mask_width(const Pieces& a, const Pieces& b) const {
  auto is_constant = [&](const Pieces& mask) { return function_[mask.parts[0]].has(OpInfo::leaf); };
  const u32 first = piece_type(a).element_bits();
  const u32 second = piece_type(b).element_bits();
  return is_constant(b) ? first : is_constant(a) ? second : std::min(first, second);
}

}  // namespace lathe::legalize
