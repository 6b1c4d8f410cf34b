// What must happen straight after some calls, before the allocator may put a spill or a move there.
//
// Such a call is a CALL_AND_FIX_UP until the frame is lowered. It has the real call's operands, and then three more:
// the real opcode, a CallFixup, and the slot through which x87 results pass.
#pragma once

#include "support/basics.h"

namespace lathe::x86_64 {

struct CallFixup {
  static constexpr u32 operand_count = 3;

  u32 bytes_popped = 0;    // By the callee, out of the area for outgoing arguments.
  u16 booleans = 0;        // A bit for each general register whose i1 came back with undefined upper bits.
  u8 x87_classes[2] = {};  // The register classes of the results in st(0) and st(1), or 0.

  bool is_needed() const { return std::bit_cast<u64>(*this) != 0; }
};

}  // namespace lathe::x86_64
