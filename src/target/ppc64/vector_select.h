// What the parts of PPC64's vector selection share.
//
// The instruction set numbers a register's bytes from the most significant, in both byte orders, and so does this code.
// The IR's lane 0 is therefore first in the register on a big-endian machine, and last on a little-endian one.
#pragma once

#include <array>

#include "target/ppc64/selector.h"

namespace lathe::ppc64 {

inline constexpr u32 vector_size = 16;

// Where in the register a lane of `size` bytes starts.
inline u32 lane_position(const Selector& s, u32 lane, u32 size) {
  return s.is_big_endian() ? lane * size : vector_size - (lane + 1) * size;
}

// Constants: vector_select.cpp.

using VectorBytes = std::array<u8, vector_size>;
VReg vector_constant(Selector& s, const VectorBytes& bytes);

// Shuffles: shuffle.cpp.

// For each byte of the result, which of the 32 bytes of two registers it is, or -1 if any will do.
using Permutation = std::array<i32, vector_size>;
template <typename Source>
Permutation permutation(Source source) {
  Permutation bytes;
  for (u32 at = 0; at < vector_size; ++at) bytes[at] = static_cast<i32>(source(at));
  return bytes;
}
VReg permute(Selector& s, VReg a, VReg b, const Permutation& bytes);
VReg select_shuffle(Selector& s, const ir::Inst& inst);

// Lanes: vector_lanes.cpp.

IndexedAddress scratch_address(Selector& s);
bool is_built_from_one_value(const Selector& s, Value vector);  // Then it is selected with that value in every lane.
VReg select_build_vector(Selector& s, const ir::Inst& inst);
VReg select_insert_lane(Selector& s, const ir::Inst& inst);
VReg extract_lane(Selector& s, ir::Type type, VReg vector, u32 lane);
VReg splat_low_byte(Selector& s, VReg number);

}  // namespace lathe::ppc64
