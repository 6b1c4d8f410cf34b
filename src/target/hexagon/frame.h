// The stack frame.
//
//   stack arguments        from the caller's sp
//   lr
//   the caller's fp        <- fp, if the function has this record, which `allocframe` makes
//   saved pairs
//   padding                if something needs more than the stack's eight bytes of alignment
//   locals and spills      addressed from sp, or from the base pointer if there are dynamic allocas
//   dynamic allocas
//   outgoing arguments     <- sp
#pragma once

#include "target/hexagon/registers.h"

namespace lathe::hexagon {

inline constexpr std::string_view offset_table_name = "_GLOBAL_OFFSET_TABLE_";

// What one stage tells a later one.
struct FunctionData {
  u32 outgoing_alignment = pair_size;  // From selection.
  Span<u32> block_offsets;             // From the packetiser, by block.
};

inline FunctionData& data_of(const machine::Function& function) {
  return *static_cast<FunctionData*>(function.target_data);
}

// Ends selection: settles which registers the allocator must leave alone.
void reserve_frame_registers(machine::Function& function, FunctionData& data);

class FrameLowering final : public machine::FrameLowering {
 public:
  void lower(machine::Function& function) const override;
};

}  // namespace lathe::hexagon
