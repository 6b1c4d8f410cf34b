// What write.cpp's walk shares with the two kinds of Code that it fills, which have the same members.
//
// The walk hands a Code its instructions, and asks it for a mark wherever a table will refer to the code. Marks become
// positions once the Code is settled.
#pragma once

#include "machine/function.h"

namespace lathe::machine {

using Mark = u32;  // The first, 0, is the function's start.

// A label whose block has gone stands for the function's start.
inline BlockId block_of(const Function& function, const ir::Label& label) {
  return label.block ? label.block : function.entry();
}

inline BlockId direct_target(const Function& function, const Inst& inst, const InstInfo& info) {
  const bool is_direct = info.has(InstInfo::terminator) && !info.has(InstInfo::variadic | InstInfo::indirect_jump);
  if (!is_direct && !info.has(InstInfo::relaxed)) return {};
  for (const Operand& operand : function.operands(inst))
    if (operand.kind == OperandKind::block) return BlockId(operand.value);
  return {};
}

}  // namespace lathe::machine
