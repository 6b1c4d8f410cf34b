// Instructions with fixed registers, clobbers, early definitions or several results: calls, divisions, inline assembly.
//
// Every operand's register is planned first. Then the values in the way are moved aside or evicted, and one
// parallel move brings about the plan.

#include <algorithm>

#include "regalloc/assigner.h"

namespace lathe::regalloc {

struct Assigner::Plan {
  RegSet clobbers;
  RegSet off_limits;   // For operands that are free to choose.
  RegSet early;        // Definitions that are written before the uses have all been read.
  RegSet inputs;       // Hold an operand as the instruction starts.
  RegSet late;         // The inputs that it reads last.
  RegSet outputs;      // Its definitions.
  RegSet overwritten;  // The inputs that a move fills.
  VReg input[RegSet::capacity];
};

void Assigner::assign_constrained(const Inst& inst) {
  const Operands operands = function_.operands(inst);
  const InstInfo& info = function_.info(inst);
  Plan plan;
  plan.clobbers = function_.clobbers(inst);
  // Whatever the convention, the unwinder restores no other registers on the way to a landing pad.
  if (&inst == invoke_) plan.clobbers |= context_.class_regs[0] - context_.registers.callee_saved;
  if (info.has(InstInfo::returns)) {
    plan.off_limits = context_.registers.callee_saved;  // The epilogue comes first.
  } else {
    function_.frame.written |= plan.clobbers;
    if (!info.has(InstInfo::call)) plan.off_limits = plan.clobbers;
  }
  planned_.clear();

  // A tie hands a fixed register from either side to the other.
  Operand* tied_use = operands.data();
  for (Operand& def : operands) {
    if (!def.is_vreg() || !def.is_def()) continue;
    if (def.has(Operand::tied)) {
      while (!tied_use->is_vreg() || tied_use->is_def() || !tied_use->has(Operand::tied)) ++tied_use;
      def.reg = tied_use->reg = std::min(def.reg, tied_use->reg);
      if (allowed(def).size() < allowed(*tied_use).size()) tied_use->detail = function_.vregs[def.vreg()].reg_class;
      if (context_.class_regs[def.detail].size() < allowed(*tied_use).size()) tied_use->detail = def.detail;
      ++tied_use;
    }
    if (def.reg == no_reg) continue;
    plan.outputs.add(def.reg, context_.width(def.vreg()));
    if (def.has(Operand::early)) plan.early.add(def.reg, context_.width(def.vreg()));
  }

  auto each_use = [&](auto&& visit) {
    for (Operand& operand : operands)
      if (operand.is_vreg() && !operand.is_def()) visit(operand);
  };
  RegSet sources;
  each_use([&](Operand& use) {
    if (const Reg home = context_.values[use.vreg()].reg; home != no_reg) {
      next_[home] = position_;
      sources.add(home);
    }
    if (use.reg != no_reg) plan_use(inst, use, plan);
  });
  each_use([&](Operand& use) {
    if (use.reg == no_reg) plan_use(inst, use, plan);
  });
  each_use([&](const Operand& use) {
    if (const Reg home = context_.values[use.vreg()].reg; home != no_reg) next_[home] = next_use(use);
  });
  release_dead(sources);

  plan_definitions(operands, plan);
  plan_survivors(inst, plan);
  if (!planned_.empty())
    moves_.write_parallel(planned_, occupied_ | plan.inputs | context_.registers.exception_registers);

  // A value that was loaded for this instruction may as well stay.
  each_use([&](const Operand& use) {
    const VReg vreg = use.vreg();
    if ((plan.clobbers | plan.outputs | occupied_).has_any(use.reg, context_.width(vreg))) return;
    if (info.has(InstInfo::call) && context_.lost_in_calls_for(vreg).has(use.reg)) return;
    if (next_use(use) != never && context_.values[vreg].reg == no_reg && allowed(use).has(use.reg))
      bind(vreg, use.reg, false, next_use(use));
  });
}

void Assigner::plan_use(const Inst& inst, Operand& use, Plan& plan) {
  const VReg vreg = use.vreg();
  const Reg home = context_.values[vreg].reg;
  const u32 width = context_.width(vreg);
  if (use.reg == no_reg) {
    RegSet candidates = allowed(use) - plan.off_limits - plan.early;
    if (use.has(Operand::late | Operand::tied)) candidates -= plan.outputs;
    if (use.has(Operand::late)) candidates -= plan.clobbers;
    const bool can_share = home != no_reg && plan.input[home] == vreg && !use.has(Operand::tied);
    if (home != no_reg && candidates.has_all(home, width) && (!plan.inputs.has_any(home, width) || can_share)) {
      use.reg = home;
    } else if (home == no_reg && fold(inst, use)) {
      return;
    } else {
      use.reg = plan_register(vreg, candidates - plan.inputs, occupied_);
    }
  }
  if (use.reg != home && !plan.inputs.has(use.reg)) {
    planned_.push_back({{vreg, use.reg}, {vreg, home}});
    plan.overwritten.add(use.reg, width);
  }
  plan.inputs.add(use.reg, width);
  if (use.has(Operand::late)) plan.late.add(use.reg, width);
  // No other operand shares a tied register, in case its definition is an early one.
  plan.input[use.reg] = use.has(Operand::tied) ? VReg() : vreg;
  if (use.has(Operand::tied)) plan.outputs.add(use.reg, width);
}

void Assigner::plan_definitions(Operands operands, Plan& plan) {
  const Operand* tied_use = operands.data();
  for (Operand& def : operands) {
    if (!def.is_vreg() || !def.is_def()) continue;
    if (def.has(Operand::tied)) {
      while (!tied_use->is_vreg() || tied_use->is_def() || !tied_use->has(Operand::tied)) ++tied_use;
      def.reg = (tied_use++)->reg;
    } else if (def.reg == no_reg) {
      const RegSet candidates =
          allowed(def) - plan.off_limits - plan.outputs - (def.has(Operand::early) ? plan.inputs : plan.late);
      def.reg = plan_register(def.vreg(), candidates, occupied_ - plan.overwritten);
      plan.outputs.add(def.reg, context_.width(def.vreg()));
    }
  }
}

Reg Assigner::plan_register(VReg vreg, RegSet candidates, RegSet taken) const {
  const u32 width = context_.width(vreg);
  const RegSet free = (candidates - taken).whole(width);
  return free.empty() ? cheapest_to_evict(candidates, width) : choose(vreg, free);
}

// The values that a call destroys although they are in callee-saved registers.
RegSet Assigner::lost_to_call() const {
  RegSet lost;
  for (const Reg reg : (occupied_ & context_.lost_in_calls))
    if (context_.lost_in_calls_for(holder_[reg]).has(reg)) lost.add(reg);
  return lost;
}

// Deals with the values that live on, but whose registers will not. The one needed soonest chooses first.
void Assigner::plan_survivors(const Inst& inst, Plan& plan) {
  const RegSet lost = plan.clobbers | plan.outputs | plan.overwritten;
  const bool is_call = function_.info(inst).has(InstInfo::call);
  for (RegSet displaced = first_units(is_call ? lost | lost_to_call() : lost); !displaced.empty();) {
    Reg reg = displaced.first();
    for (const Reg other : displaced)
      if (next_[other] < next_[reg]) reg = other;
    displaced.remove(reg);

    const VReg vreg = holder_[reg];
    const u32 width = context_.width(vreg);
    RegSet safe = context_.regs_for(vreg) - lost - plan.inputs - all_units(displaced);
    if (is_call) safe -= context_.lost_in_calls_for(vreg);
    const Reg refuge = find_refuge(reg, safe, is_call);
    if (refuge == no_reg) {
      evict(reg);
    } else {
      planned_.push_back({{vreg, refuge}, {vreg, reg}});
      occupied_.remove(reg, width);
      bind(vreg, refuge, dirty_.has(reg), next_[reg]);
      plan.inputs.add(refuge, width);
    }
  }
}

// Returns a free register among `safe` for the value in `reg`, or none if its slot is the better place.
Reg Assigner::find_refuge(Reg reg, RegSet safe, bool from_call) {
  constexpr float worth_saving = 0.2F;  // Calls crossed for each entry to the function.
  constexpr u64 much_further = 8;
  const VReg vreg = holder_[reg];
  if (!dirty_.has(reg) && (from_call || context_.has_recipe(vreg))) return no_reg;
  if (from_call && context_.values[vreg].call_frequency < worth_saving) safe -= context_.unsaved();
  const u32 width = context_.width(vreg);
  if (safe.whole(width).empty()) return no_reg;
  if (const RegSet free = (safe - occupied_).whole(width); !free.empty()) return choose(vreg, free);
  const Reg victim = cheapest_to_evict(safe, width);
  if (eviction_gain(victim, width) < much_further * eviction_gain(reg)) return no_reg;
  evict(victim, width);
  return victim;
}

}  // namespace lathe::regalloc
