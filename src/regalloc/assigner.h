// Walks one block and gives each operand a register. Both allocators use it; they differ in what they tell it
// beforehand, and in what they do between blocks.
//
// A value has at most one register of its own. When registers run out, the value whose next use is furthest goes to
// its slot (Belady's rule), with a bias towards those that need no store. A copy made for one operand is nobody's,
// and its register is free again after the instruction.
//
// Where registers overlap, making room for a wide value may evict several narrow ones, and the other way round. What
// is known of a held value is kept at its first unit.
#pragma once

#include "regalloc/moves.h"

namespace lathe::regalloc {

// An instruction that needs particular registers, which values living across it had better avoid.
struct Demand {
  Distance position;
  RegSet regs;
};

// Where an instruction defined a value, so that a store can be put there later.
struct Definition {
  u32 end = 0;  // The size of the output just after it.
  Reg reg = no_reg;
  bool can_store = false;
};

class Assigner {
 public:
  Assigner(Context& context, Vec<Inst>& out);

  // Names the next block, with optional advice: its demands in order, and the registers that the enclosing loop's
  // header will want back.
  void prepare(BlockId block, Span<const Demand> demands = {}, RegSet spoken_for = {});
  // Before `run`: says that a value enters the block in a register.
  void hold(const Held& held, Distance next_use) { bind(held.vreg, held.reg, held.is_dirty, next_use); }
  // Appends the block's instructions to the output, with moves between them. Needs Context::next_use.
  void run();
  // After `run`: appends what the registers hold to `exit`, and empties them.
  void leave(Vec<Held>& exit);

  // The best of the free registers for a value. They are whole ones of its width.
  Reg choose(VReg vreg, RegSet free) const;
  // Where the value, or one that it flows into, is wanted.
  Reg hint(VReg vreg) const;

  IdVec<VReg, Definition>* definitions = nullptr;  // Filled in, if it is set.
  RegSet demanded_elsewhere;                       // What values that outlive their block had better avoid.

 private:
  using Operands = Span<Operand>;
  struct Plain;
  struct Plan;

  void assign(const Inst& inst);
  bool is_plain(const Inst& inst, Plain& plain);
  void assign_plain(const Inst& inst, Plain& plain);
  void commute(const Inst& inst, const Operand& tied_def, Operand& first);
  Reg prepare_tied(const Inst& inst, const Operand& def, Operand& use, RegSet inputs);
  void define(const Inst& inst, const Operand& def, u32 end);
  bool fold(const Inst& inst, Operand& use);

  // assigner_constrained.cpp
  void assign_constrained(const Inst& inst);
  void plan_use(const Inst& inst, Operand& use, Plan& plan);
  void plan_definitions(Operands operands, Plan& plan);
  void plan_survivors(const Inst& inst, Plan& plan);
  Reg plan_register(VReg vreg, RegSet candidates, RegSet taken) const;
  RegSet lost_to_call() const;
  Reg find_refuge(Reg reg, RegSet safe, bool from_call);

  Reg take(VReg vreg, RegSet candidates);
  Reg rank(VReg vreg, RegSet free, u32 width, bool crosses_calls) const;
  Reg cheapest_to_evict(RegSet candidates, u32 width) const;
  u64 eviction_gain(Reg reg) const;
  u64 eviction_gain(Reg reg, u32 width) const;
  void evict(Reg reg);
  void evict(Reg reg, u32 width);
  RegSet first_units(RegSet units) const;
  RegSet all_units(RegSet first_units) const;
  bool wants_callee_saved(VReg vreg) const;
  RegSet demanded_during(VReg vreg) const;

  RegSet allowed(const Operand& operand) const {
    return context_.regs_for(operand.vreg()) & context_.class_regs[operand.detail];
  }
  Distance& next_use(const Operand& operand) const {
    return context_.next_use[static_cast<u32>(&operand - function_.operand_pool.data())];
  }
  void bind(VReg vreg, Reg reg, bool is_dirty, Distance next_use) {
    ValueInfo& value = context_.values[vreg];
    value.reg = reg;
    holder_[reg] = vreg;
    next_[reg] = next_use;
    occupied_.add(reg);
    is_dirty ? dirty_.add(reg) : dirty_.remove(reg);
    if (value.width > 1) [[unlikely]] {
      occupied_.add(reg, value.width);
      std::fill_n(holder_ + reg, value.width, vreg);
    }
  }
  void release(Reg reg) {
    ValueInfo& value = context_.values[holder_[reg]];
    value.reg = no_reg;
    occupied_.remove(reg, value.width);
  }
  void release_dead(RegSet regs) {
    for (const Reg reg : (regs & occupied_))
      if (next_[reg] == never) release(reg);
  }

  Context& context_;
  Function& function_;
  Vec<Inst>& out_;
  MoveWriter moves_;
  Vec<Move> planned_;

  BlockId block_;
  Distance position_ = 0;
  Distance length_ = 0;
  float frequency_ = 1;
  const Inst* invoke_ = nullptr;
  Span<const Demand> demands_;
  RegSet spoken_for_;

  RegSet occupied_;
  RegSet dirty_;
  VReg holder_[RegSet::capacity];
  Distance next_[RegSet::capacity] = {};
};

}  // namespace lathe::regalloc
