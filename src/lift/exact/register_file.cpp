#include "lift/exact/register_file.h"

#include <array>
#include <numeric>

namespace lathe::lift {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;
namespace types = ir::types;

// Seen as lanes of this type, a value never leaves the host's vector registers.
Type lane_for(Type wanted) { return wanted.element_bits() >= 8 ? wanted.element() : types::i32; }

Value take_lanes(ir::Builder& build, Value a, Value b, u32 first, u32 count) {
  i32 mask[16];
  std::iota(mask, mask + count, first);
  return build.shuffle(a, b, {mask, count});
}

Value extract(ir::Builder& build, Value whole, u32 first_unit, Type type) {
  const Type from = build.type(whole);
  if (from.is_integer()) {
    const Value shifted = build.binary(Op::lshr, whole, u64{first_unit} * 32);
    return build.cast(Op::bitcast, type, build.cast(Op::trunc, Type::integer(type.bits()), shifted));
  }
  const Type lane = lane_for(type);
  const Value lanes = build.cast(Op::bitcast, Type::vector(lane, from.bits() / lane.bits()), whole);
  const u32 first = first_unit * 32 / lane.bits();
  const u32 count = type.bits() / lane.bits();
  const Value part = count == 1 ? build.extract_lane(lanes, first)
                                : take_lanes(build, lanes, build.undef(build.type(lanes)), first, count);
  return build.cast(Op::bitcast, type, part);
}

}  // namespace

Type plain_type(Reg reg, u32 width) {
  if (reg < arm::s0) return register_type(reg);
  return width == 1 ? types::f32 : width == 2 ? types::f64 : Type::vector(types::i32, 4);
}

void RegisterFile::set(Piece piece, Value value) {
  for (u32 part = 0; part < piece.width(); ++part) {
    values_[piece.reg + part] = value;
    parts_[piece.reg + part] = part;
  }
  known.add(piece.reg, piece.width());
}

bool RegisterFile::is_from_one_value(Reg reg, u32 width) const {
  for (u32 part = 1; part < width; ++part)
    if (values_[reg + part] != values_[reg] || parts_[reg + part] != parts_[reg] + part) return false;
  return true;
}

Value RegisterFile::find(const ir::Builder& build, Piece piece) const {
  const bool is_whole = known.has_all(piece.reg, piece.width()) && is_from_one_value(piece.reg, piece.width());
  return is_whole && build.type(values_[piece.reg]) == piece.type ? values_[piece.reg] : Value();
}

Value RegisterFile::get(ir::Builder& build, Piece piece) const {
  const auto [reg, type] = piece;
  if (reg < arm::s0) return values_[reg];
  const u32 width = piece.width();
  if (is_from_one_value(reg, width)) {
    const bool is_whole = unit_count(build.type(values_[reg])) == width;
    return is_whole ? build.cast(Op::bitcast, type, values_[reg]) : extract(build, values_[reg], parts_[reg], type);
  }
  const Reg upper = reg + width / 2;
  const Type lane = lane_for(type);
  const u32 lanes = type.bits() / lane.bits();
  if (lanes > 2) {
    const Type half = Type::vector(lane, lanes / 2);
    const Value low = get(build, {reg, half});
    return build.cast(Op::bitcast, type, take_lanes(build, low, get(build, {upper, half}), 0, lanes));
  }
  const Type half = lanes == 2                                                       ? lane
                    : piece_at(build, reg, RegSet{reg}).type.element() == types::i32 ? types::i32
                                                                                     : types::f32;
  const std::array halves{get(build, {reg, half}), get(build, {upper, half})};
  return build.cast(Op::bitcast, type, build.build_vector(Type::vector(half, 2), halves));
}

Piece RegisterFile::piece_at(const ir::Builder& build, Reg reg, RegSet within) const {
  if (reg < arm::s0) return {reg, register_type(reg)};
  within &= known;
  u32 width = arm::quad_width;
  while (width > 1 && (reg % width != 0 || !within.has_all(reg, width) || !is_from_one_value(reg, width))) width /= 2;
  const bool is_whole = known.has(reg) && unit_count(build.type(values_[reg])) == width;
  return {reg, is_whole ? build.type(values_[reg]) : plain_type(reg, width)};
}

}  // namespace lathe::lift
