// Which instructions the machine can run together, and in which slots.
//
// A packet is up to four words. Its instructions all read the registers as they were before it, but for operands that
// are marked `.new`. In finished code its members follow one another in the order of the program, and the last has one
// more operand than its row, which is their number.
#pragma once

#include <array>

#include "target/hexagon/encoding.h"

namespace lathe::hexagon {

inline constexpr u32 slot_count = 4;
inline constexpr u32 most_members = slot_count + 1;  // ENDLOOP takes no slot.

// Both take the members in the order of the program, and neither counts words.
bool fit_together(Span<const machine::Opcode> members, Features features);
// Their indices from the highest slot down, which is their order in memory. ENDLOOP must be left out.
std::array<u8, slot_count> in_slot_order(Span<const machine::Opcode> members, Features features);

}  // namespace lathe::hexagon
