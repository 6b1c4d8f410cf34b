#include "opt/memory/reinterpret.h"

namespace lathe::opt {
namespace {

using namespace ir;

Type integer_like(Type type) { return Type::integer(type.store_size() * 8); }

Value to_integer(Builder& build, Value value) {
  const Type type = build.type(value);
  return build.cast(type.is_integer() ? Op::zext : Op::bitcast, integer_like(type), value);
}

Value from_integer(Builder& build, Value value, Type type) {
  return build.cast(type.is_integer() ? Op::trunc : Op::bitcast, type, value);
}

// Between types of one store size.
Value convert(Builder& build, Value value, Type type) {
  const Type from = build.type(value);
  if (from == type) return value;
  if (from.is_vector() && type.is_vector()) return build.cast(Op::bitcast, type, value);
  return from_integer(build, to_integer(build, value), type);
}

// How far up in the integer form of `whole` the part's bits are.
u32 shift_of(const Builder& build, Type whole, u32 offset, Type part) {
  const bool is_big_endian = build.function().module().types.layout.is_big_endian();
  return 8 * (is_big_endian ? whole.store_size() - part.store_size() - offset : offset);
}

// The vector's bytes as lanes that each hold a part, if it divides so.
Type lanes_for(Type vector, u32 offset, Type part) {
  const u32 size = part.store_size();
  if (!vector.is_vector() || size > 8 || vector.store_size() % size != 0 || offset % size != 0) return {};
  if (vector.element().store_size() == size) return vector;
  const u32 lanes = vector.store_size() / size;
  return lanes <= Type::max_lanes ? Type::vector(integer_like(part), lanes) : Type();
}

}  // namespace

bool has_plain_bytes(Type type) {
  constexpr u32 widest = 4096;
  if (type.is_aggregate() || type.kind() == TypeKind::double_double || type.bits() > widest) return false;
  if (type.is_vector())
    return std::has_single_bit(type.element_bits()) && type.element_bits() >= 8 && type.kind() != TypeKind::pointer;
  return type.address_space() == 0;
}

Value extract_bytes(Builder& build, Value whole, u32 offset, Type type) {
  const Type from = build.type(whole);
  if (from.store_size() == type.store_size()) return convert(build, whole, type);
  if (const Type lanes = lanes_for(from, offset, type); !lanes.is_void())
    return convert(build, build.extract_lane(convert(build, whole, lanes), offset / type.store_size()), type);
  Value bits = to_integer(build, whole);
  if (const u32 shift = shift_of(build, from, offset, type)) bits = build.binary(Op::lshr, bits, shift);
  return from_integer(build, build.cast(Op::trunc, integer_like(type), bits), type);
}

Value insert_bytes(Builder& build, Value whole, u32 offset, Value part) {
  const Type type = build.type(whole);
  const Type part_type = build.type(part);
  if (type.store_size() == part_type.store_size()) return convert(build, part, type);
  if (const Type lanes = lanes_for(type, offset, part_type); !lanes.is_void()) {
    const Value vector = convert(build, whole, lanes);
    const Value element = convert(build, part, lanes.element());
    const Value lane = build.constant(types::i32, offset / part_type.store_size());
    return convert(build, build.ternary(Op::insert_lane, lanes, vector, element, lane), type);
  }
  const Type wide = integer_like(type);
  const u32 shift = shift_of(build, type, offset, part_type);
  Value bits = build.binary(Op::shl, build.cast(Op::zext, wide, to_integer(build, part)), shift);
  if (build[whole].op() != Op::undef && !build.function().is_constant(whole, 0)) {
    Vec<u64> kept(build.function().arena(), (wide.bits() + 63) / 64, ~u64{0});
    for (u32 bit = shift; bit < shift + part_type.store_size() * 8; bit += 8)
      kept[bit / 64] &= ~(u64{0xff} << bit % 64);
    const Value rest = build.binary(Op::bit_and, to_integer(build, whole), build.wide_constant(wide, kept));
    bits = build.binary(Op::bit_or, rest, bits, flag::disjoint);
  }
  return from_integer(build, bits, type);
}

Value repeat_byte(Builder& build, Type type, u8 byte) {
  const u64 word = byte * u64{0x0101010101010101};
  if (byte == 0 || type.element_bits() <= 64) return build.constant(type, word);
  const Vec<u64> words(build.function().arena(), (type.store_size() + 7) / 8, word);
  return from_integer(build, build.wide_constant(integer_like(type), words), type);
}

}  // namespace lathe::opt
