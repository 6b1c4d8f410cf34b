// What the parts of AArch64's vector selector share.
//
// A vector of 64 bits, and a float, is the low end of a register whose other bits are undefined. So one register may
// stand for a vector, its low half and its first lane.
#pragma once

#include "target/aarch64/selector.h"

namespace lathe::aarch64 {

using VectorBytes = std::array<u8, 16>;

// For operations on each lane. Those on one double word may as well do two.
inline Shape lanewise_shape(ir::Type type) { return type.lanes() == 1 ? shape_2d : shape_of(type); }
inline Shape byte_shape(ir::Type type) { return type.bits() == 128 ? shape_16b : shape_8b; }
inline u32 lane_log2(ir::Type type) { return floor_log2(type.element_bits() / 8); }

// One lane of a register.
struct Lane {
  Value vector;
  u32 index;
};

// vector_lanes.cpp
VReg vector_constant(Selector& s, const VectorBytes& bytes, u32 size);
std::optional<u64> splat_bits(const Selector& s, Value vector);  // Of each lane of a constant.
VReg extract_lane(Selector& s, ir::Type type, VReg vector, u32 index);
VReg insert_lane(Selector& s, ir::Type type, VReg vector, Value element, u32 index);
VReg build_vector(Selector& s, const ir::Inst& inst);

// shuffle.cpp
VReg select_shuffle(Selector& s, const ir::Inst& inst);
Value without_bitcasts(const Selector& s, Value vector);
Value whole_of(const Selector& s, Value half, u32 which);  // The vector of which this is that half, or none.
std::optional<Lane> repeated_lane(const Selector& s, Value vector);

}  // namespace lathe::aarch64
