#include "regalloc/context.h"

#include <algorithm>

namespace lathe::regalloc {

Context::Context(Function& function)
    : function(function),
      registers(function.target.registers),
      values(function.arena(), function.vregs.size()),
      next_use(function.arena()),
      spilled(function.arena()) {
  assert(registers.classes.size() <= max_classes);
  for (u32 i = 0; i < registers.classes.size(); ++i) {
    const machine::RegClassInfo& info = registers.classes[i];
    class_regs[i] = (info.regs - function.frame.reserved).whole(info.width);
    class_preserved[i] = (registers.callee_saved - info.lost_in_calls).whole(info.width);
    if (i > 0) preserved |= class_preserved[i] & info.regs;
    lost_in_calls |= info.lost_in_calls;
    has_wide_classes |= info.width > 1;
  }
  if (has_wide_classes)
    for (const VReg vreg : values.ids()) values[vreg].width = registers.classes[function.vregs[vreg].reg_class].width;
  next_use.extend(function.operand_pool.size());
}

machine::SlotId Context::new_slot(u32 size) {
  return function.slots.add({size, std::min(size, registers.stack_alignment), machine::Slot::Kind::spill});
}

void Context::give_own_slots() {
  for (const VReg vreg : spilled) function.vregs[vreg].slot = new_slot(spill_size(vreg));
  spilled.clear();
}

}  // namespace lathe::regalloc
