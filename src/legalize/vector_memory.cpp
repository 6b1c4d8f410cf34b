// Loads and stores of vectors, and access to a lane whose number is not a constant.
//
// Nothing here touches a byte that the program did not name. A register that is only partly used moves in chunks.
// A masked access goes lane by lane without a branch: a disabled lane is sent to a scratch slot.

#include <algorithm>

#include "legalize/vector_pieces.h"

namespace lathe::legalize {

using namespace ir;

namespace {

constexpr u64 scratch_alignment = 16;

// Whether the lanes lie in memory as the fields of one integer, and so have no addresses.
bool is_packed(Type type) { return type.element_bits() % 8 != 0; }

}  // namespace

// A float goes straight between memory and a vector register.
Type PieceBuilder::chunk_type(u32 size) const {
  const Type as_float = size == 8 ? types::f64 : types::f32;
  const bool suits_float = size >= 4 && layout.is_in_registers(Type::vector(as_float, 2));
  return suits_float ? as_float : Type::integer(size * 8);
}

Value PieceBuilder::load_piece(Type type, u32 size, Value address, u64 offset, Access access) {
  auto load_at = [&](Type loaded, u64 at) {
    return build_.load(loaded, build_.offset_pointer(address, at), access.at_offset(at));
  };
  if (size >= type.store_size()) return load_at(type, offset);
  if (const Type half = halved(type); legality_.has_type(half)) {
    const u32 step = half.store_size();
    const Value low = load_piece(half, size, address, offset, access);
    return vectors_.concatenate(
        low, size > step ? load_piece(half, size - step, address, offset + step, access) : build_.undef(half));
  }
  Value piece = build_.undef(type);
  for (u32 done = 0, step = 0; done < size; done += step) {
    step = std::min(widest_lane().store_size(), std::bit_floor(size - done));
    const Type chunk = chunk_type(step);
    piece = vectors_.view(reshaped(type, chunk), piece);
    piece = vectors_.insert(piece, load_at(chunk, offset + done), done / step);
  }
  return vectors_.view(type, piece);
}

void PieceBuilder::store_piece(Value piece, u32 size, Value address, u64 offset, Access access) {
  auto store_at = [&](Value value, u64 at) {
    build_.store(value, build_.offset_pointer(address, at), access.at_offset(at));
  };
  const Type type = function_.type(piece);
  if (size >= type.store_size()) return store_at(piece, offset);
  if (legality_.has_type(halved(type))) {
    const u32 step = type.store_size() / 2;
    store_piece(vectors_.half(piece, 0), size, address, offset, access);
    if (size > step) store_piece(vectors_.half(piece, 1), size - step, address, offset + step, access);
    return;
  }
  for (u32 done = 0, step = 0; done < size; done += step) {
    step = std::min(widest_lane().store_size(), std::bit_floor(size - done));
    store_at(vectors_.lane(vectors_.view(reshaped(type, chunk_type(step)), piece), done / step), offset + done);
  }
}

Pieces PieceBuilder::load(Type type, Value address, Access access) {
  if (is_packed(type) || access.ordering != Ordering::not_atomic) {
    const Type integer = Type::integer(type.bits());
    return bitcast(single(integer, build_.load(integer, address, access)), type);
  }
  const Type piece = layout.piece_type(type);
  return each_piece(type, [&](u32 index) {
    const u32 offset = index * piece.store_size();
    return load_piece(piece, type.store_size() - offset, address, offset, access);
  });
}

void PieceBuilder::store(const Pieces& vector, Value address, Access access) {
  if (is_packed(vector.type) || access.ordering != Ordering::not_atomic)
    return build_.store(to_integer(vector), address, access);
  for (u32 index = 0; index < vector.parts.size(); ++index) {
    const u32 offset = index * piece_type(vector).store_size();
    store_piece(vector.parts[index], vector.type.store_size() - offset, address, offset, access);
  }
}

// Lanes by a variable number. One that is out of range gives poison, but must not stray from the slot.

Value PieceBuilder::spill(const Pieces& vector) {
  const u32 size = piece_type(vector).store_size();
  const Value memory = build_.stack_slot({u64{size} * std::bit_ceil(vector.parts.size()), scratch_alignment});
  for (u32 i = 0; i < vector.parts.size(); ++i)
    store_piece(vector.parts[i], size, memory, i * size, Access::aligned(scratch_alignment));
  return memory;
}

Value PieceBuilder::lane_address(Value memory, Type type, Value index) {
  index = build_.binary(Op::bit_and, build_.resize(Op::zext, function_.size_type(), index),
                        std::bit_ceil(type.lanes()) - 1);
  return build_.binary(Op::ptr_add, memory, build_.binary(Op::shl, index, floor_log2(type.element_bits() / 8)));
}

Value PieceBuilder::lane_at(const Pieces& vector, Value index) {
  if (!is_in_registers(vector)) {
    index = build_.resize(Op::zext, types::i32, index);
    Value chosen = vector.parts[0];
    for (u32 i = 1; i < vector.parts.size(); ++i)
      chosen =
          build_.select(build_.compare(Predicate::eq, index, build_.constant(types::i32, i)), vector.parts[i], chosen);
    return chosen;
  }
  const Type stored = as_stored(vector).type;
  const Value address = lane_address(spill(vector), stored, index);
  const Value element = build_.load(stored.element(), address, Access::aligned(stored.element_bits() / 8));
  return build_.cast(is_mask(vector.type) ? Op::trunc : Op::bitcast, vector.type.element(), element);
}

Pieces PieceBuilder::insert_at(const Pieces& vector, Value element, Value index) {
  if (!is_in_registers(vector)) {
    index = build_.resize(Op::zext, types::i32, index);
    return each_piece(vector.type, [&](u32 i) {
      return build_.select(build_.compare(Predicate::eq, index, build_.constant(types::i32, i)), element,
                           vector.parts[i]);
    });
  }
  const Type stored = as_stored(vector).type;
  const Value memory = spill(vector);
  const Value address = lane_address(memory, stored, index);
  build_.store(to_stored(element, stored.element()), address, Access::aligned(stored.element_bits() / 8));
  const Type whole = with_lanes(stored, vector.parts.size() * piece_type(vector).lanes());
  return {vector.type, load(whole, memory, Access::aligned(scratch_alignment)).parts};
}

// Masked access.

// Calls `visit(lane, address, access)` for each lane that the mask may enable.
template <typename Visit>
void PieceBuilder::each_enabled_lane(Op op, Type type, const Pieces& address, const Pieces& mask, Access access,
                                     Visit visit) {
  const u32 size = type.element().store_size();
  const bool is_scattered = op == Op::gather || op == Op::scatter;
  const bool is_compressed = op == Op::expand_load || op == Op::compress_store;
  if (!is_scattered) access = access.at_offset(size);
  access.align_log2 = std::min<u32>(access.align_log2, floor_log2(scratch_alignment));
  const Value scratch = build_.stack_slot({align_to(size, scratch_alignment), scratch_alignment});
  const Pieces flags = is_in_registers(mask) && !function_[mask.parts[0]].has(OpInfo::leaf) && type.lanes() <= 64
                           ? single(Type::integer(type.lanes()), mask_to_integer(mask))
                           : mask;
  Value next = address.parts[0];
  for (u32 index = 0; index < type.lanes(); ++index) {
    const Value is_enabled = flags.type.is_vector()
                                 ? lane(mask, index)
                                 : field(flags.parts[0], vectors_.by_significance(index, type.lanes()), types::i1);
    if (function_.is_constant(is_enabled, 0) || function_.op(is_enabled) == Op::undef) continue;
    const Value real = is_scattered    ? lane(address, index)
                       : is_compressed ? next
                                       : build_.offset_pointer(next, index * size);
    visit(index, build_.select(is_enabled, real, scratch), access);
    if (is_compressed) {
      const Value step = build_.binary(Op::mul, build_.cast(Op::zext, function_.size_type(), is_enabled), size);
      next = build_.binary(Op::ptr_add, next, step);
    }
  }
}

// The mask for the target's own instruction, if it has one.
PieceBuilder::Attempt PieceBuilder::mask_for_access(Op op, Type type, const Pieces& mask) {
  const Type piece = layout.piece_type(type);
  if ((op != Op::masked_load && op != Op::masked_store) || !piece.is_vector() || is_mask(type) ||
      !vectors_.has({Op::lane_load, piece, build_.undef(function_.pointer_type()), build_.undef(piece.as_integer())}))
    return std::nullopt;
  const Pieces wide = mask_at(mask, piece.element_bits());
  const Value zero = build_.constant(piece.as_integer(), 0);
  return generate(with_lanes(wide.type, wide.parts.size() * piece.lanes()),
                  [&](u32 i) { return i < type.lanes() ? locate(wide, i) : LaneSource{zero, i % piece.lanes()}; });
}

Pieces PieceBuilder::load_some(Op op, const Pieces& address, const Pieces& mask, const Pieces& others, Access access) {
  const Type type = others.type;
  if (const Attempt wide = mask_for_access(op, type, mask)) {
    const Type piece = layout.piece_type(type);
    return each_piece(type, [&](u32 i) {
      const u32 offset = i * piece.store_size();
      const Value from = build_.offset_pointer(address.parts[0], offset);
      const Value loaded = build_.add({Op::lane_load, piece, from, wide->parts[i], access.at_offset(offset).payload()});
      const bool wants_zeros =
          function_.op(others.parts[i]) == Op::undef || splat_constant(function_, others.parts[i]) == 0;
      return wants_zeros ? loaded : vectors_.select(wide->parts[i], loaded, others.parts[i]);
    });
  }
  const Span<Value> lanes = collect(type.lanes(), [&](u32) { return build_.undef(type.element()); });
  each_enabled_lane(op, type, address, mask, access,
                    [&](u32 index, Value from, Access one) { lanes[index] = build_.load(type.element(), from, one); });
  const Pieces operands[] = {mask, from_lanes(type, lanes), others};
  return function_.op(others.parts[0]) == Op::undef && others.parts.size() == 1
             ? operands[1]
             : lanewise({Op::select, type}, operands);
}

void PieceBuilder::store_some(Op op, const Pieces& vector, const Pieces& address, const Pieces& mask, Access access) {
  if (const Attempt wide = mask_for_access(op, vector.type, mask)) {
    for (u32 i = 0; i < vector.parts.size(); ++i) {
      const u32 offset = i * piece_type(vector).store_size();
      const Value to = build_.offset_pointer(address.parts[0], offset);
      build_.add_list(Op::lane_store, {}, {vector.parts[i], to, wide->parts[i]}, access.at_offset(offset).payload());
    }
    return;
  }
  each_enabled_lane(op, vector.type, address, mask, access,
                    [&](u32 index, Value to, Access one) { build_.store(lane(vector, index), to, one); });
}

}  // namespace lathe::legalize
