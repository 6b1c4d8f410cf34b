// Builds vector code one register at a time, from what the target has.
//
// Every type here is one of the target's. Where it lacks an operation, the builder works on the register's halves or
// spells the operation with others. A target that has a vector type must have, for it: loads, stores, bitcasts,
// shuffles, build_vector, lane access at a constant index and the bitwise operations. For its narrowest registers it
// must also add and subtract, compare lanes of up to 32 bits for `eq` and `sgt`, and shift lanes of 16 bits or more.
// If it cannot add 64-bit lanes, it need do none of that for them.
//
// Lanes and bytes are numbered in the order of memory, so which of them is the low part of a wider lane depends on
// the byte order: see `by_significance`.
#pragma once

#include <optional>

#include "legalize/legality.h"

namespace lathe::legalize {

// The bytes, and so the lanes, that a register can have.
inline constexpr u32 max_register_lanes = 64;

// One lane of a register. Without a register it is undefined.
struct LaneSource {
  ir::Value vector;
  u32 lane = 0;
};

// The vector as wide as `type` whose lanes are `lane`.
constexpr ir::Type reshaped(ir::Type type, ir::Type lane) { return ir::Type::vector(lane, type.bits() / lane.bits()); }
constexpr ir::Type reshaped(ir::Type type, u32 lane_bits) { return reshaped(type, ir::Type::integer(lane_bits)); }
constexpr ir::Type halved(ir::Type type) { return ir::Type::vector(type.element(), type.lanes() / 2); }

// The bits that every defined lane of a vector constant has, if there are such.
std::optional<u64> splat_constant(const ir::Function& function, ir::Value vector);
ir::Value without_bitcasts(const ir::Function& function, ir::Value vector);

class VectorBuilder {
 public:
  using Value = ir::Value;
  using Type = ir::Type;
  using Op = ir::Op;

  VectorBuilder(ir::Builder& build, const Legality& legality)
      : is_big_endian(build.function().module().types.layout.is_big_endian()),
        build_(build),
        function_(build.function()),
        legality_(legality) {}

  // Of `count` lanes that are read as one number, the one with `rank` less significant ones. It is its own inverse.
  u32 by_significance(u32 rank, u32 count) const { return is_big_endian ? count - 1 - rank : rank; }

  bool has(const ir::Inst& inst) const { return legality_.has_operation(function_, inst); }
  // Whether the target has the operation on lanes like these, in this register or in its halves.
  bool has(Op op, Type result, Type operand, u32 payload = 0);
  bool has(Op op, Type type) { return has(op, type, type); }

  // Moving lanes: vector_lanes.cpp.
  Value view(Type type, Value vector);  // A bitcast.
  Value lane(Value vector, u32 index);
  Value insert(Value vector, Value element, u32 index);
  Value from_lanes(Type type, Span<const Value> lanes);
  Value splat(Type type, Value element);
  Value splat_element(Value vector);  // None unless all lanes are known to be alike.
  // Takes each lane from any register that has such lanes. Overwrites `sources`.
  Value gather(Type type, Span<LaneSource> sources);
  // `source(lane)` gives each lane's LaneSource.
  template <typename Source>
  Value generate(Type type, Source source) {
    LaneSource sources[max_register_lanes];
    for (u32 lane = 0; lane < type.lanes(); ++lane) sources[lane] = source(lane);
    return gather(type, {sources, type.lanes()});
  }
  Value half(Value vector, u32 which);
  Value concatenate(Value low, Value high);

  // What is known of a register's bytes, a bit for each: vector_bytes.cpp.
  u64 zero_bytes(Value vector, u32 depth = 0) const;
  bool fits_unsigned(Value vector, u32 bits) const;  // Whether each lane is zero above its first `bits`.
  bool has_zero_high_halves(Value vector) const { return fits_unsigned(vector, type(vector).element_bits() / 2); }
  // A vector, perhaps cheaper, that is the same in these bytes.
  Value keeping_bytes(Value vector, u64 bytes, u32 depth = 0);

  // Arithmetic: vector_arithmetic.cpp. `try_emit` gives none for what is best done lane by lane.
  Value try_emit(const ir::Inst& inst);
  Value emit(const ir::Inst& inst);
  Value binary(Op op, Value a, Value b) { return emit({op, type(a), a, b}); }
  Value binary(Op op, Value a, u64 b) { return binary(op, a, build_.constant(type(a), b)); }
  Value shift(Op op, Value a, u32 amount) {
    return amount ? binary(op, a, build_.constant(ir::types::i32, amount)) : a;
  }
  Value invert(Value a);
  Value compare(ir::Predicate predicate, Value a, Value b);
  Value select(Value mask, Value a, Value b) { return emit({Op::lane_select, type(a), mask, a, b.index}); }
  Value sign_mask(Value a) { return shift(Op::ashr_all, a, type(a).element_bits() - 1); }

  const bool is_big_endian;

 private:
  Type type(Value value) const { return function_.type(value); }
  Value zero(Type type) { return build_.constant(type, 0); }
  bool works_in_halves(Type type);

  LaneSource through_shuffle(LaneSource source) const;
  Value gather_constants(Type type, Span<const LaneSource> sources);
  Value gather_from_narrower(Type type, Span<LaneSource> sources);
  void narrow_sources(Type type, Span<LaneSource> sources);
  void merge_shuffles(Type type, Span<LaneSource> sources) const;
  Value gather_alike(Type type, Span<const LaneSource> sources);
  Value reshape_constant(Type type, Value constant);
  Value run_of_lanes(Value a, Value b, u32 first, u32 count);

  u64 in_each_lane(Type type, u64 bytes) const;
  u64 bytes_equal_to(Value constant, u8 byte) const;

  Value fold_constants(const ir::Inst& inst);
  Value simplify(const ir::Inst& inst);
  Value in_halves(const ir::Inst& inst);
  Value expand(const ir::Inst& inst);
  Value inverted_operand(Value mask) const;
  Value expand_select(Value mask, Value a, Value b);
  Value expand_integer_compare(ir::Predicate predicate, Value a, Value b);
  Value expand_double_word_compare(ir::Predicate predicate, Value a, Value b);
  Value expand_float_compare(ir::Predicate predicate, Value a, Value b);
  Value expand_min_max(Op op, Value a, Value b);
  Value expand_float_min_max(const ir::Inst& inst);
  Value expand_abs(Value a);
  Value expand_saturating(Op op, Value a, Value b);
  Value expand_sign_operation(const ir::Inst& inst);
  Value swap_bytes(Value a);
  Value spread_words(Value a, u32 which);

  // Shifts and products: vector_multiply.cpp.
  Value expand_uniform_shift(Op op, Value a, Value amount);
  Value try_uniform_shift(Op op, Value a, Value amounts);
  Value expand_shift(Op op, Value a, Value amounts);
  Value shift_by_each_amount(Op op, Value a, Value amounts);
  Value shift_bit_by_bit(Op op, Value a, Value amounts);
  Value expand_multiply(Value a, Value b);
  Value try_shift_and_add(Value a, u64 factor);
  Value multiply_bytes(Value a, Value b);
  Value multiply_words(Op op, Value a, Value b, u32 half);
  Value multiply_double_words(Value a, Value b);
  Value multiply_halves(Op op, Value a, Value b);
  Value expand_multiply_high(Op op, Value a, Value b);

  ir::Builder& build_;
  const ir::Function& function_;
  const Legality& legality_;
};

}  // namespace lathe::legalize
