// Conversions between vectors, and between vectors and scalars.
//
// A change of lane width changes which register a lane is in. Where the target has no instruction for it, lanes are
// doubled by interleaving and halved by packing, a step at a time.

#include <algorithm>

#include "legalize/vector_pieces.h"
#include "support/error.h"

namespace lathe::legalize {

using namespace ir;

namespace {

Type with_lane_bits(Type type, u32 bits) { return type.with_element(Type::integer(bits)); }

Type integer_as_wide(Type type) {
  if (type.bits() > Type::max_integer_bits) unsupported("packing ", type, " into one integer");
  return Type::integer(type.bits());
}

}  // namespace

// The operand and the result are both in registers.
PieceBuilder::Attempt PieceBuilder::cast(const Inst& inst, const Pieces& value) {
  const Type to = inst.type();
  if (is_mask(value.type)) return cast_mask(inst.op(), value, to);
  if (is_mask(to)) {
    if (inst.op() != Op::trunc) return std::nullopt;
    const Pieces at_top = binary(Op::shl, value, value.type.element_bits() - 1);
    return Pieces{to, collect(value.parts.size(), [&](u32 i) { return vectors_.sign_mask(at_top.parts[i]); })};
  }
  switch (inst.op()) {
    case Op::zext:
    case Op::sext: return extend(inst.op(), value, to);
    case Op::trunc: return truncate(value, to, known_fit(value, to, inst.flags()));
    case Op::sitofp:
    case Op::uitofp: return integer_to_float(inst.flags() & flag::non_negative ? Op::sitofp : inst.op(), value, to);
    case Op::fptosi:
    case Op::fptoui: return float_to_integer(inst.op(), value, to);
    default: return convert(inst.op(), value, to);
  }
}

PieceBuilder::Attempt PieceBuilder::cast_mask(Op op, const Pieces& mask, Type to) {
  const Pieces wide = mask_at(mask, to.element_bits());
  if (op == Op::sext) return wide;
  if (op == Op::zext) return binary(Op::bit_and, wide, 1);
  return op == Op::sitofp ? integer_to_float(op, wide, to) : integer_to_float(op, binary(Op::bit_and, wide, 1), to);
}

// A bitcast between vectors in registers, neither of which is a mask.
Pieces PieceBuilder::view(const Pieces& vector, Type to) {
  const Type piece = layout.piece_type(to);
  return each_piece(to, [&](u32 i) { return vectors_.view(piece, vector.parts[i]); });
}

// Uses the target's own instruction, on as many lanes at a time as both sides' registers hold.
PieceBuilder::Attempt PieceBuilder::convert(Op op, const Pieces& vector, Type to) {
  const u32 step = std::min(piece_type(vector).lanes(), layout.piece_type(to).lanes());
  const Type input = layout.piece_type(with_lanes(vector.type, step));
  const Type output = layout.piece_type(with_lanes(to, step));
  if (input.element() != vector.type.element() || output.element() != to.element() ||
      !vectors_.has(Op::convert_low, output, input, static_cast<u32>(op)))
    return std::nullopt;
  const Values converted = collect((to.lanes() - 1) / step + 1, [&](u32 index) {
    const Value lanes = vectors_.generate(input, [&](u32 i) {
      return i < step && index * step + i < to.lanes() ? locate(vector, index * step + i) : LaneSource{};
    });
    return build_.add({Op::convert_low, output, lanes, {}, static_cast<u32>(op)});
  });
  return generate(to, [&](u32 i) { return LaneSource{converted[i / step], i % step}; });
}

// `is_mask` promises that each lane is 0 or -1, and so is its own extension.
Pieces PieceBuilder::extend(Op op, Pieces vector, Type to, bool is_mask) {
  if (vector.type == to) return vector;
  if (const Attempt converted = convert(op, vector, to)) return *converted;
  if (const Type halfway = with_lane_bits(to, to.element_bits() / 2);
      halfway.element_bits() > vector.type.element_bits()) {
    const Type last = layout.piece_type(to);
    const Type before = layout.piece_type(with_lanes(halfway, last.lanes()));
    if (vectors_.has(Op::convert_low, last, before, static_cast<u32>(op)))
      return extend(op, extend(op, vector, halfway, is_mask), to, is_mask);
  }
  // A signed lane is doubled up to the width at which one shift can clear the copies away.
  const u32 first_width = vector.type.element_bits();
  const u32 shift_width = op == Op::sext && !is_mask ? std::min(to.element_bits(), 32U) : 0;
  while (vector.type != to) {
    const u32 width = vector.type.element_bits();
    const Pieces above{vector.type, collect(vector.parts.size(), [&](u32 i) {
                         if (is_mask || width < shift_width) return vector.parts[i];
                         return op == Op::sext ? vectors_.sign_mask(vector.parts[i])
                                               : build_.constant(piece_type(vector), 0);
                       })};
    const Type doubled = with_lane_bits(to, width * 2);
    const Type piece = layout.piece_type(doubled);
    const Type interleaved = reshaped(piece, width);
    vector = each_piece(doubled, [&](u32 index) {
      // Taking the lanes past the end too keeps the pattern regular.
      const u32 first = index * piece.lanes();
      return vectors_.view(piece, vectors_.generate(interleaved, [&](u32 i) {
        return locate(vectors_.by_significance(i % 2, 2) ? above : vector, first + i / 2);
      }));
    });
    if (width * 2 == shift_width) vector = binary(Op::ashr, vector, shift_width - first_width);
  }
  return vector;
}

PieceBuilder::Fit PieceBuilder::known_fit(const Pieces& vector, Type to, u32 flags) const {
  if (flags & flag::no_signed_wrap) return Fit::as_signed;
  const bool fits = flags & flag::no_unsigned_wrap || std::ranges::all_of(vector.parts, [&](Value part) {
                      return vectors_.fits_unsigned(part, to.element_bits());
                    });
  return fits ? Fit::as_unsigned : Fit::unknown;
}

Pieces PieceBuilder::truncate(Pieces vector, Type to, Fit fit) {
  while (vector.type != to) {
    const u32 width = vector.type.element_bits();
    auto has = [&](Op pack) { return vectors_.has(pack, reshaped(piece_type(vector), width / 2), piece_type(vector)); };
    // A pair of registers is better served by one pack or shuffle.
    if (const Attempt narrow =
            vector.parts.size() == 1 ? convert(Op::trunc, vector, with_lane_bits(to, width / 2)) : Attempt()) {
      vector = *narrow;
      continue;
    }
    const bool is_last = width / 2 == to.element_bits();
    const Op pack = is_last && fit != Fit::as_signed ? Op::pack_unsigned : Op::pack_signed;
    if (!has(pack)) {
      vector = halve_lanes(vector, std::nullopt);
      continue;
    }
    if (fit == Fit::unknown) {
      vector = binary(Op::bit_and, vector, low_mask(to.element_bits()));
      fit = Fit::as_unsigned;
    }
    vector = halve_lanes(vector, pack);
  }
  return vector;
}

PieceBuilder::Attempt PieceBuilder::try_pack(Op op, Pieces vector, Type to) {
  if (!is_in_registers(vector)) return std::nullopt;
  while (vector.type != to) {
    const u32 width = vector.type.element_bits() / 2;
    const Op pack = width == to.element_bits() ? op : Op::pack_signed;
    if (!vectors_.has(pack, reshaped(piece_type(vector), width), piece_type(vector))) return std::nullopt;
    vector = halve_lanes(vector, pack);
  }
  return vector;
}

// Packs pairs of registers, or without `pack` takes the low half of each lane.
Pieces PieceBuilder::halve_lanes(const Pieces& vector, std::optional<Op> pack) {
  const Type to = with_lane_bits(vector.type, vector.type.element_bits() / 2);
  const Type piece = layout.piece_type(to);
  const Type input = reshaped(piece, vector.type.element());
  auto run = [&](u32 first) {
    return vectors_.generate(input,
                             [&](u32 i) { return first + i < to.lanes() ? locate(vector, first + i) : LaneSource{}; });
  };
  return each_piece(to, [&](u32 index) {
    const u32 first = index * piece.lanes();
    const Value low = run(first);
    const Value high = first + input.lanes() < to.lanes() ? run(first + input.lanes()) : low;
    if (pack) return vectors_.emit({*pack, piece, low, high});
    const Value halves[] = {vectors_.view(piece, low), vectors_.view(piece, high)};
    const u32 kept = vectors_.by_significance(0, 2);
    return vectors_.generate(piece, [&](u32 i) {
      return first + i < to.lanes() ? LaneSource{halves[i / input.lanes()], i % input.lanes() * 2 + kept}
                                    : LaneSource{};
    });
  });
}

PieceBuilder::Attempt PieceBuilder::integer_to_float(Op op, const Pieces& vector, Type to) {
  const Type words = with_lane_bits(to, 32);
  if (to.element_bits() < 32) return std::nullopt;
  if (vector.type.element_bits() < 32)
    return convert(Op::sitofp, extend(op == Op::sitofp ? Op::sext : Op::zext, vector, words), to);
  if (const Attempt converted = convert(op, vector, to); converted || op == Op::sitofp) return converted;
  if (vector.type != words) return std::nullopt;
  if (to.element() == types::f64) {
    // Under the exponent of 2^52, the significand's last bit is worth one.
    constexpr u64 two_to_the_52 = 0x4330000000000000;
    const Pieces bits = binary(Op::bit_or, extend(Op::zext, vector, to.as_integer()), two_to_the_52);
    return binary(Op::fsub, view(bits, to), two_to_the_52);
  }
  // Each half converts exactly, so only the sum rounds.
  const Attempt high = convert(Op::sitofp, binary(Op::lshr, vector, 16), to);
  if (!high) return std::nullopt;
  const Pieces scaled = binary(Op::fmul, *high, std::bit_cast<u32>(65536.0F));
  return binary(Op::fadd, scaled, *convert(Op::sitofp, binary(Op::bit_and, vector, 0xffff), to));
}

// A result that is out of range is poison, so the others can be assumed to fit.
PieceBuilder::Attempt PieceBuilder::float_to_integer(Op op, const Pieces& vector, Type to) {
  if (to.element_bits() >= 32) return convert(op, vector, to);
  const Attempt words = convert(Op::fptosi, vector, with_lane_bits(to, 32));
  if (!words) return std::nullopt;
  return truncate(*words, to, op == Op::fptosi ? Fit::as_signed : Fit::as_unsigned);
}

// Bitcasts. Lane 0 is the least significant, or on a big-endian target the most.

Pieces PieceBuilder::bitcast(const Pieces& value, Type to) {
  if (value.type == to) return value;
  const bool has_mask = is_mask(value.type) || is_mask(to);
  if (!has_mask && is_in_registers(value) && layout.is_in_registers(to)) return view(value, to);
  if (value.type.lanes() == to.lanes()) {
    const Values lanes =
        collect(to.lanes(), [&](u32 i) { return build_.cast(Op::bitcast, to.element(), lane(value, i)); });
    return from_lanes(to, lanes);
  }
  // A float stays in its register.
  const bool could_be_lane = !has_mask && to.bits() <= 64;
  if (could_be_lane && to.lanes() == 1 && is_in_registers(value) && layout.is_in_registers(with_lanes(to, 2))) {
    const Type pair = with_lanes(to, 2);
    const Value viewed = vectors_.view(reshaped(piece_type(value), layout.piece_type(pair).element()), value.parts[0]);
    return single(to, lane(single(pair, viewed), 0));
  }
  if (could_be_lane && value.type.lanes() == 1 && layout.is_in_registers(to) &&
      layout.is_in_registers(with_lanes(value.type, 2))) {
    const Type piece = layout.piece_type(to);
    const Type stored = layout.piece_type(with_lanes(value.type, 2)).element();
    const Value filled = vectors_.insert(build_.undef(reshaped(piece, stored)), to_stored(value.parts[0], stored), 0);
    return single(to, vectors_.view(piece, filled));
  }
  return from_integer(to_integer(value), to);
}

// Joins fields of `stride` bits, given in the order of lanes. Only the most significant may have stray bits above it.
Value PieceBuilder::join(Values fields, u32 stride, Type to) {
  auto ranked = [&](u32 rank) {
    return build_.resize(Op::zext, to, fields[vectors_.by_significance(rank, fields.size())]);
  };
  Value whole = ranked(0);
  for (u32 i = 1; i < fields.size(); ++i)
    whole = build_.binary(Op::bit_or, whole, build_.binary(Op::shl, ranked(i), i * stride));
  return whole;
}

Value PieceBuilder::field(Value integer, u32 first_bit, Type type) {
  const Value shifted = first_bit ? build_.binary(Op::lshr, integer, first_bit) : integer;
  return build_.cast(Op::bitcast, type, build_.resize(Op::zext, type.as_integer(), shifted));
}

Value PieceBuilder::to_integer(const Pieces& value) {
  const Type to = integer_as_wide(value.type);
  if (!is_in_registers(value)) {
    const Type lane = value.type.element().as_integer();
    return join(collect(value.parts.size(), [&](u32 i) { return build_.cast(Op::bitcast, lane, value.parts[i]); }),
                lane.bits(), to);
  }
  if (is_mask(value.type)) return mask_to_integer(value);
  const Type word = widest_lane();
  const Type words = reshaped(piece_type(value), word);
  const Values fields = collect((to.bits() - 1) / word.bits() + 1, [&](u32 i) {
    return vectors_.lane(vectors_.view(words, value.parts[i / words.lanes()]), i % words.lanes());
  });
  if (!vectors_.is_big_endian) return join(fields, word.bits(), to);
  // The lanes past the end are the least significant.
  const Type padded = Type::integer(fields.size() * word.bits());
  return field(join(fields, word.bits(), padded), padded.bits() - to.bits(), to);
}

Value PieceBuilder::mask_to_integer(Pieces mask) {
  const Type to = integer_as_wide(mask.type);
  auto has_signs = [&] { return !vectors_.is_big_endian && vectors_.has({Op::lane_signs, types::i32, mask.parts[0]}); };
  while (piece_type(mask).element_bits() > 8 && (mask.parts.size() > 1 || !has_signs()))
    mask.parts = mask_at(mask, piece_type(mask).element_bits() / 2).parts;
  if (!has_signs() && legality_.has_type(halved(piece_type(mask)))) {
    const Values whole = mask.parts;
    const u32 count = (to.bits() - 1) / halved(piece_type(mask)).lanes() + 1;
    mask.parts = collect(count, [&](u32 i) { return vectors_.half(whole[i / 2], i % 2); });
  }
  if (!has_signs()) return join(collect(to.bits(), [&](u32 i) { return lane(mask, i); }), 1, to);
  const Values signs =
      collect(mask.parts.size(), [&](u32 i) { return build_.add({Op::lane_signs, types::i32, mask.parts[i]}); });
  return join(signs, piece_type(mask).lanes(), to);
}

Pieces PieceBuilder::from_integer(Value integer, Type to) {
  const Type piece = layout.piece_type(to);
  if (!piece.is_vector())
    return each_piece(
        to, [&](u32 i) { return field(integer, vectors_.by_significance(i, to.lanes()) * piece.bits(), piece); });
  if (is_mask(to)) return integer_to_mask(integer, to);
  const Type word = widest_lane();
  const Type words = reshaped(piece, word);
  const u32 count = (to.bits() - 1) / word.bits() + 1;
  if (const Type padded = Type::integer(count * word.bits()); vectors_.is_big_endian && padded.bits() > to.bits())
    integer = build_.binary(Op::shl, build_.cast(Op::zext, padded, integer), padded.bits() - to.bits());
  return each_piece(to, [&](u32 index) {
    return vectors_.view(
        piece, vectors_.from_lanes(words, collect(words.lanes(), [&](u32 i) {
                                     const u32 at = index * words.lanes() + i;
                                     return at < count ? field(integer,
                                                               vectors_.by_significance(at, count) * word.bits(), word)
                                                       : build_.undef(word);
                                   })));
  });
}

// Gives each lane the part of the integer that has its bit, and tests that bit.
Pieces PieceBuilder::integer_to_mask(Value integer, Type to) {
  const Type lane = Type::integer(std::min(32U, layout.piece_type(to).element_bits()));
  const Type wide = to.with_element(lane);
  const u32 group_count = std::max(2U, (to.lanes() - 1) / lane.bits() + 1);
  const Type groups = Type::vector(lane, group_count);
  const Pieces grouped = from_integer(build_.resize(Op::zext, integer_as_wide(groups), integer), groups);
  auto bit_of = [&](u32 i) { return vectors_.by_significance(i, to.lanes()); };
  const Pieces spread = generate(
      wide, [&](u32 i) { return locate(grouped, vectors_.by_significance(bit_of(i) / lane.bits(), group_count)); });
  const Pieces bits = from_lanes(
      wide, collect(to.lanes(), [&](u32 i) { return build_.constant(lane, u64{1} << bit_of(i) % lane.bits()); }));
  const Pieces operands[] = {binary(Op::bit_and, spread, bits), bits};
  return lanewise({Op::icmp, to, {}, {}, static_cast<u32>(Predicate::eq)}, operands);
}

}  // namespace lathe::legalize
