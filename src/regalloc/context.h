// What the parts of an allocator share: the registers on offer, and what is known of each value.
#pragma once

#include <algorithm>
#include <tuple>
#include <utility>

#include "machine/target.h"

namespace lathe::regalloc {

using machine::BlockId;
using machine::Edge;
using machine::Function;
using machine::Inst;
using machine::InstInfo;
using machine::no_reg;
using machine::Operand;
using machine::OperandKind;
using machine::Reg;
using machine::RegSet;
using machine::VReg;

// The position of a value's next use, counted in instructions from the start of the block. It may lie beyond the end.
using Distance = u32;
inline constexpr Distance never = ~0U;

struct ValueInfo {
  Reg reg = no_reg;   // Where it is, at the point that the walk has reached.
  Reg hint = no_reg;  // Where something later wants it.
  u8 width = 1;       // Its class's, kept here to be at hand.
  bool is_phi : 1 = false;
  bool needs_slot : 1 = false;
  bool stored_at_definition : 1 = false;  // Then it is never stored anywhere else.
  BlockId block;                          // Of its definition.
  VReg affinity;                          // The phi or tied definition that would like to have its register.
  float call_frequency = 0;               // Summed over the calls that it lives across.
  Distance last_use = never;              // In the block that defines it, unless it outlives that.
  u32 phi_index = 0;
};

// A value in a register at the start or end of a block. A live value that no register holds is in its slot.
struct Held {
  VReg vreg;
  Reg reg;
  bool is_dirty;  // Its slot does not have it yet.
};

struct Context {
  static constexpr u32 max_classes = 16;

  explicit Context(Function& function);

  RegSet regs_for(VReg vreg) const { return class_regs[function.vregs[vreg].reg_class]; }
  // The registers in which the value survives a call.
  RegSet preserved_for(VReg vreg) const { return class_preserved[function.vregs[vreg].reg_class]; }
  RegSet lost_in_calls_for(VReg vreg) const { return registers.classes[function.vregs[vreg].reg_class].lost_in_calls; }
  u32 width(VReg vreg) const { return values[vreg].width; }
  u32 spill_size(VReg vreg) const { return registers.classes[function.vregs[vreg].reg_class].spill_size; }
  bool has_recipe(VReg vreg) const { return function.vregs[vreg].has_recipe(); }
  float frequency(BlockId block) const { return function.blocks[block].frequency; }
  // The callee-saved registers that nothing has written yet, which cost a save and a restore.
  RegSet unsaved() const { return registers.callee_saved - function.frame.written; }

  void require_slot(VReg vreg) {
    if (values[vreg].needs_slot || has_recipe(vreg)) return;
    values[vreg].needs_slot = true;
    spilled.push_back(vreg);
  }
  machine::SlotId new_slot(u32 size);
  // Gives each value in `spilled` a slot to itself, and empties the list.
  void give_own_slots();

  Function& function;
  const machine::RegisterInfo& registers;
  RegSet class_regs[max_classes];  // Without the reserved ones.
  RegSet class_preserved[max_classes];
  RegSet preserved;      // For some class.
  RegSet lost_in_calls;  // For some class.
  bool has_wide_classes = false;
  IdVec<VReg, ValueInfo> values;
  Vec<Distance> next_use;  // For each operand in the pool, that of its value after the instruction.
  Vec<VReg> spilled;       // The values that need a slot.
};

}  // namespace lathe::regalloc
