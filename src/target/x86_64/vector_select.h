// What the parts of x86-64's vector selection share.
#pragma once

#include "target/x86_64/selector.h"
#include "target/x86_64/vector_instructions.h"

namespace lathe::x86_64 {

constexpr machine::RegClass vector_class(bool is_wide) { return is_wide ? vec256 : vec128; }

// Operands: vector_select.cpp.

// The bytes of a vector constant. An undefined lane repeats the first that is defined, so a splat stays one.
struct VectorBytes {
  VectorBytes() = default;
  VectorBytes(const Selector& s, Span<const Value> lanes);  // Lanes that are not constants count as undefined.
  bool are_all(u8 byte) const;

  u8 bytes[32] = {};
  u32 size = 16;
};
VReg vector_constant(Selector& s, const VectorBytes& constant);
Address address(Selector& s, const VectorBytes& constant);
bool is_zero_vector(const Selector& s, Value value);
// Whether an instruction may read the whole vector from memory, and from where.
bool is_in_memory(const Selector& s, Value vector);
Address vector_address(Selector& s, Value vector);

// Lanes: vector_lanes.cpp.

VReg register_half(Selector& s, VReg wide, u32 which);
VReg join_halves(Selector& s, VReg low, VReg high);  // Either may be none.
VReg select_build_vector(Selector& s, const ir::Inst& inst);
VReg select_insert_lane(Selector& s, const ir::Inst& inst);
VReg select_extract_lane(Selector& s, const ir::Inst& inst);

// Shuffles: shuffle_wide.cpp.

VReg select_shuffle(Selector& s, const ir::Inst& inst);

}  // namespace lathe::x86_64
