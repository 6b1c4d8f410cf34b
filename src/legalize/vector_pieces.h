// Builds code for vectors of any type, each held as a run of pieces.
//
// The pieces are registers of one type: the narrowest that holds all the lanes, or else the widest. Lanes past the
// end of the vector hold anything, and so must never trap or reach memory. Pointers and 16-bit floats travel as
// integers. A vector with one lane, or with lanes that no register has, is a run of scalars instead.
//
// A vector of i1 is a mask, whose lanes are 0 or -1. They are as wide as suited whatever made the mask, and are
// resized by the user that needs another width. So a comparison that feeds a select costs nothing in between.
#pragma once

#include "legalize/vector_builder.h"

namespace lathe::legalize {

// A scalar is one piece.
struct Pieces {
  ir::Type type;
  Span<const ir::Value> parts;
};

constexpr bool is_mask(ir::Type type) { return type.is_vector() && type.element() == ir::types::i1; }
constexpr ir::Type with_lanes(ir::Type type, u32 lanes) { return ir::Type::vector(type.element(), lanes); }

class VectorLayout {
 public:
  explicit VectorLayout(const Legality& legality) : legality_(legality) {}

  // For a mask, that of its usual form, which is the one that phis have.
  ir::Type piece_type(ir::Type type) const;
  u32 piece_count(ir::Type type) const { return (type.lanes() - 1) / piece_type(type).lanes() + 1; }
  bool is_in_registers(ir::Type type) const { return piece_type(type).is_vector(); }
  // The vector whose pieces cross a call in place of this one's, or void if its lanes cross one by one.
  ir::Type passed_as(ir::Type type) const;

 private:
  ir::Type register_for(ir::Type lane, u32 lanes) const;
  ir::Type with_promoted_lanes(ir::Type type) const;

  const Legality& legality_;
};

class PieceBuilder {
 public:
  using Value = ir::Value;
  using Values = Span<const Value>;
  using Type = ir::Type;
  using Op = ir::Op;
  using Attempt = std::optional<Pieces>;

  PieceBuilder(ir::Builder& build, const Legality& legality)
      : layout(legality), build_(build), function_(build.function()), legality_(legality), vectors_(build, legality) {}

  // Lanes: vector_pieces.cpp.
  Pieces single(Type type, Value value) { return {type, {function_.arena().make(value), 1}}; }
  Pieces constant(const ir::Function& source, Value leaf);
  Pieces splat(Type type, u64 bits);
  Value lane(const Pieces& vector, u32 index);
  Pieces from_lanes(Type type, Values lanes);
  Pieces insert(const Pieces& vector, Value element, u32 index);
  Pieces shuffle(Pieces a, Pieces b, Span<const i32> mask);
  Pieces usual_form(const Pieces& vector);

  // Conversions: vector_casts.cpp.
  Pieces bitcast(const Pieces& value, Type to);
  // Clamps as pack_signed or pack_unsigned does, to lanes of any narrower width, if the target has the instructions.
  Attempt try_pack(Op op, Pieces vector, Type to);

  // Arithmetic: vector_lanewise.cpp. `inst` gives the operation, type and payload.
  Pieces lanewise(const ir::Inst& inst, Span<const Pieces> operands);
  Attempt try_instruction(Op op, const Pieces& a, const Pieces& b);  // Only if the target has one for it.
  Value reduce(Op op, u32 flags, Value start, Pieces vector);

  // Memory: vector_memory.cpp.
  Pieces load(Type type, Value address, ir::Access access);
  void store(const Pieces& vector, Value address, ir::Access access);
  Value lane_at(const Pieces& vector, Value index);
  Pieces insert_at(const Pieces& vector, Value element, Value index);
  // For masked_load, gather and expand_load; and for masked_store, scatter and compress_store.
  Pieces load_some(Op op, const Pieces& address, const Pieces& mask, const Pieces& others, ir::Access access);
  void store_some(Op op, const Pieces& vector, const Pieces& address, const Pieces& mask, ir::Access access);

  const VectorLayout layout;

 private:
  // What is known of integers that are to be truncated: that the narrower type holds them, read this way.
  enum class Fit : u8 { unknown, as_signed, as_unsigned };

  // Calls `make(index)` for each of `count` values.
  template <typename Make>
  Span<Value> collect(u32 count, Make make) {
    const Span<Value> values(function_.arena().allocate<Value>(count), count);
    for (u32 index = 0; index < count; ++index) values[index] = make(index);
    return values;
  }
  template <typename Make>
  Pieces each_piece(Type type, Make make) {
    return {type, collect(layout.piece_count(type), make)};
  }
  // A vector in registers, for each lane of which `source(lane)` gives a LaneSource.
  template <typename Source>
  Pieces generate(Type type, Source source) {
    const Type piece = layout.piece_type(type);
    return each_piece(type, [&](u32 index) {
      return vectors_.generate(piece, [&](u32 lane) {
        const u32 at = index * piece.lanes() + lane;
        return at < type.lanes() ? source(at) : LaneSource{};
      });
    });
  }

  Type piece_type(const Pieces& vector) const { return function_.type(vector.parts[0]); }
  bool is_in_registers(const Pieces& vector) const { return piece_type(vector).is_vector(); }
  // The same registers, as a vector of the lanes that they really have.
  Pieces as_stored(const Pieces& vector) const {
    return {vector.type.with_element(piece_type(vector).element()), vector.parts};
  }
  // The widest integer that moves between a register's lane and a scalar.
  Type widest_lane() const {
    const Type word = legality_.limits.word;
    return layout.is_in_registers(Type::vector(word, 2)) ? word : ir::types::i32;
  }
  LaneSource locate(const Pieces& vector, u32 index) const {
    const u32 count = piece_type(vector).lanes();
    return {vector.parts[index / count], index % count};
  }
  Value to_stored(Value element, Type stored);
  Pieces slice(const Pieces& vector, u32 first, u32 count);
  Pieces mask_at(const Pieces& mask, u32 lane_bits);
  u32 common_mask_width(const Pieces& a, const Pieces& b) const;

  Attempt cast(const ir::Inst& inst, const Pieces& value);
  Attempt cast_mask(Op op, const Pieces& mask, Type to);
  Pieces view(const Pieces& vector, Type to);
  Attempt convert(Op op, const Pieces& vector, Type to);
  Pieces extend(Op op, Pieces vector, Type to, bool is_mask = false);
  Pieces truncate(Pieces vector, Type to, Fit fit);
  Pieces halve_lanes(const Pieces& vector, std::optional<Op> pack);
  Fit known_fit(const Pieces& vector, Type to, u32 flags) const;
  Attempt integer_to_float(Op op, const Pieces& vector, Type to);
  Attempt float_to_integer(Op op, const Pieces& vector, Type to);
  Value to_integer(const Pieces& value);
  Value mask_to_integer(Pieces mask);
  Pieces from_integer(Value integer, Type to);
  Pieces integer_to_mask(Value integer, Type to);
  Value join(Values fields, u32 stride, Type to);
  Value field(Value integer, u32 first_bit, Type type);

  Pieces binary(Op op, const Pieces& a, const Pieces& b);
  Pieces binary(Op op, const Pieces& a, u64 b) { return binary(op, a, splat(a.type, b)); }
  Attempt in_registers(const ir::Inst& inst, Span<const Pieces> operands);
  Attempt piece_by_piece(const ir::Inst& inst, Span<const Pieces> operands);
  Attempt combine_masks(const ir::Inst& inst, Span<const Pieces> operands);
  Pieces select(const Pieces& condition, Pieces a, Pieces b);
  Pieces freeze(const Pieces& vector);
  Attempt by_expansion(const ir::Inst& inst, Span<const Pieces> operands);
  std::optional<u64> constant_divisor(const Pieces& divisors) const;
  Pieces scalarize(const ir::Inst& inst, Span<const Pieces> operands);
  Value reduce_mask(Op op, const Pieces& mask);

  Type chunk_type(u32 size) const;
  Value load_piece(Type type, u32 size, Value address, u64 offset, ir::Access access);
  void store_piece(Value piece, u32 size, Value address, u64 offset, ir::Access access);
  Value spill(const Pieces& vector);
  Value lane_address(Value memory, Type type, Value index);
  template <typename Visit>
  void each_enabled_lane(Op op, Type type, const Pieces& address, const Pieces& mask, ir::Access access, Visit visit);
  Attempt mask_for_access(Op op, Type type, const Pieces& mask);

  ir::Builder& build_;
  const ir::Function& function_;
  const Legality& legality_;
  VectorBuilder vectors_;
};

}  // namespace lathe::legalize
