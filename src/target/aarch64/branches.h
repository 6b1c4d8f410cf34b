// The conditional branches, for block layout and for relaxation.
#pragma once

#include "machine/branch_table.h"
#include "target/aarch64/opcodes.h"

namespace lathe::aarch64 {

inline constexpr machine::ConditionalBranch conditional_branches[] = {
    {BCC, BCC, 1, 0}, {CBZW, CBNZW, 1}, {CBNZW, CBZW, 1}, {CBZX, CBNZX, 1},
    {CBNZX, CBZX, 1}, {TBZ, TBNZ, 2},   {TBNZ, TBZ, 2},
};
inline const machine::BranchTable branch_table{B, conditional_branches};

}  // namespace lathe::aarch64
