#include "target/hexagon/calling_convention.h"

#include <algorithm>

#include "machine/calls.h"
#include "support/error.h"

namespace lathe::hexagon {
namespace {

using ir::Param;

// The lanes of a mask are spread over a pair, as its comparisons would have them.
u32 lane_bits(ir::Type type) {
  if (type.element() != ir::types::i1) return type.element_bits();
  return 64 / std::min(std::bit_ceil(type.lanes()), 8U);
}

// The size of the pieces into which a vector's lanes are packed, or 0 if they travel one by one. LLVM packs those that
// it can widen or halve to one of its own types: bytes, halves or words that fill a word or a pair.
u32 packed_bits(ir::Type type) {
  const u32 lane = lane_bits(type);
  if (type.lanes() == 1 || type.element().is_float() || (lane != 8 && lane != 16 && lane != 32)) return 0;
  const u32 bits = std::bit_ceil(type.lanes()) * lane;
  if (bits < 32 || (bits > 64 && !std::has_single_bit(type.lanes()))) return 0;
  return std::min(bits, 64U);
}

Piece piece_at(Span<const Param> params, u32 index) {
  const Param& param = params[index];
  const u32 bits = packed_bits(param.original);
  if (bits == 0) return {.first = index, .words = param.type.bits() > 32 ? 2U : 1U};
  const u32 lane = lane_bits(param.original);
  return {index, std::min(bits / lane, param.original.lanes()), bits / 32, lane};
}

}  // namespace

u64 words_to_pass(ir::Type type) {
  if (packed_bits(type)) return std::bit_ceil(type.lanes()) * lane_bits(type) / 32;
  return u64{type.lanes()} * ((type.element_bits() + 31) / 32);
}

void Placement::place(Span<const Param> params, ir::CallingConvention convention) {
  using enum ir::CallingConvention;
  if (convention != c && convention != fast && convention != cold)
    unsupported("calling convention ", static_cast<u32>(convention), " on Hexagon");
  pieces.clear();
  registers = stack_size = 0;
  stack_alignment = pair_size;
  const auto push = [&](Piece& piece, u64 size, u64 alignment) {
    machine::check_argument_bytes(std::max<u64>({size, 2 * alignment, stack_size + size}));
    piece.offset = align_to(stack_size, alignment);
    stack_size = piece.offset + size;
    stack_alignment = std::max<u32>(stack_alignment, alignment);
  };

  for (u32 index = 0; index < params.size(); index += pieces.back().count) {
    const Param& param = params[index];
    Piece piece = piece_at(params, index);
    if (param.has(Param::by_value)) {
      push(piece, std::max<u64>(param.size, pair_size), u64{1} << param.align_log2);
    } else {
      const bool starts_several = param.part == 0 && param.part_count > 1 && piece.lane_bits == 0;
      if (piece.words == 2 || starts_several) registers = align_to(registers, 2);
      if (registers < argument_registers) {
        piece.reg = r0 + registers;
        registers += piece.words;
      } else {
        push(piece, u64{piece.words} * word_size, u64{piece.words} * word_size);
      }
    }
    pieces.push_back(piece);
  }
}

}  // namespace lathe::hexagon
