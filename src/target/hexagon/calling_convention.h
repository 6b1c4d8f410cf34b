// Where arguments and results go, as llc has it for hexagon-unknown-linux-musl.
//
// Words take r0 to r5, and double words an even pair of them. What finds no room goes on the stack at its own
// alignment, as does every `byval` copy, which takes at least eight bytes. Arguments for `...` are like any others.
// Results follow the same rules.
#pragma once

#include "target/hexagon/registers.h"

namespace lathe::hexagon {

inline constexpr u32 argument_registers = r5 - r0 + 1;

// What travels as one: a scalar, a copy, or the lanes of a vector that share a word or a pair.
struct Piece {
  u32 first;  // Of its parameters.
  u32 count = 1;
  u32 words = 1;
  u32 lane_bits = 0;  // Only if it holds lanes.
  machine::Reg reg = machine::no_reg;
  u32 offset = 0;  // Without a register: from the first stack argument.
};

struct Placement {
  explicit Placement(Arena& arena) : pieces(arena) {}
  void place(Span<const ir::Param> params, ir::CallingConvention convention);

  Vec<Piece> pieces;
  u32 registers = 0;  // How many are used or skipped.
  u32 stack_size = 0;
  u32 stack_alignment = pair_size;
};

u64 words_to_pass(ir::Type type);

}  // namespace lathe::hexagon
