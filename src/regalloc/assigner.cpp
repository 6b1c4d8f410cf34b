// The walk, the choice of registers, and the common instruction: one with no fixed registers and at most one result.

#include "regalloc/assigner.h"

#include <algorithm>
#include <utility>

#include "support/error.h"

namespace lathe::regalloc {
namespace {

constexpr u32 longest_affinity_chain = 5;
// A value wants a callee-saved register if the calls that it crosses run at least this often, for each run of the
// block that places it.
constexpr float frequent_call = 0.2F;

}  // namespace

Assigner::Assigner(Context& context, Vec<Inst>& out)
    : context_(context), function_(context.function), out_(out), moves_(context, out), planned_(function_.arena()) {}

struct Assigner::Plain {
  Operand* def = nullptr;
  Operand* tied = nullptr;  // Among the uses.
  Operand* uses[4];
  u32 use_count = 0;
  RegSet inputs;  // The first units of the registers that hold the uses.
};

void Assigner::prepare(BlockId block, Span<const Demand> demands, RegSet spoken_for) {
  block_ = block;
  position_ = 0;
  length_ = function_.blocks[block].insts.count;
  frequency_ = context_.frequency(block);
  demands_ = demands;
  spoken_for_ = spoken_for;
}

void Assigner::run() {
  const Span<const Inst> code = function_.code(block_);
  invoke_ = nullptr;
  if (function_.blocks[block_].unwinds_to)
    for (const Inst& inst : code)
      if (function_.info(inst).has(InstInfo::call)) invoke_ = &inst;

  for (; position_ < length_; ++position_) {
    while (!demands_.empty() && demands_.front().position < position_) demands_ = demands_.subspan(1);
    assign(code[position_]);
  }
}

void Assigner::leave(Vec<Held>& exit) {
  for (const Reg reg : first_units(occupied_)) {
    exit.push_back({holder_[reg], reg, dirty_.has(reg)});
    release(reg);
  }
}

void Assigner::assign(const Inst& inst) {
  // Operands are written in place, so the moves made for them must not move the pool.
  function_.operand_pool.reserve(function_.operand_pool.size() + 8 * RegSet::capacity + 16 * inst.operand_count);
  moves_.location = inst.location;
  if (Plain plain; is_plain(inst, plain)) {
    assign_plain(inst, plain);
    out_.push_back(inst);
    if (plain.def) define(inst, *plain.def, out_.size());
    return;
  }
  assign_constrained(inst);
  out_.push_back(inst);
  const u32 end = out_.size();
  for (const Operand& operand : function_.operands(inst))
    if (operand.is_vreg() && operand.is_def()) define(inst, operand, end);
}

inline bool Assigner::is_plain(const Inst& inst, Plain& plain) {
  const Operands operands = function_.operands(inst);
  if (inst.opcode == machine::generic::copy) {
    operands[0].role |= Operand::tied;
    operands[1].role |= Operand::tied;
  }
  const InstInfo& info = function_.info(inst);
  if (!info.clobbers.empty() || info.has(InstInfo::variadic | InstInfo::returns)) return false;
  for (Operand& operand : operands) {
    if (!operand.is_vreg()) continue;
    if (operand.has(Operand::fixed | Operand::early | Operand::late)) return false;
    if (operand.is_def()) {
      if (std::exchange(plain.def, &operand)) return false;
      continue;
    }
    if (plain.use_count == std::size(plain.uses)) return false;
    plain.uses[plain.use_count++] = &operand;
    if (operand.has(Operand::tied)) plain.tied = &operand;
    if (const Reg reg = context_.values[operand.vreg()].reg; reg != no_reg) {
      if (!context_.class_regs[operand.detail].has(reg)) return false;
      plain.inputs.add(reg);
    }
  }
  return !plain.tied || (plain.def && allowed(*plain.def) == allowed(*plain.tied));
}

inline void Assigner::assign_plain(const Inst& inst, Plain& plain) {
  if (plain.tied && function_.info(inst).has(InstInfo::commutative)) commute(inst, *plain.def, *plain.tied);
  for (Operand* use : Span(plain.uses, plain.use_count)) {
    Reg reg = context_.values[use->vreg()].reg;
    if (reg == no_reg) {
      if (fold(inst, *use)) continue;
      RegSet candidates = context_.regs_for(use->vreg()) - all_units(plain.inputs);
      for (const Operand* same : Span(plain.uses, plain.use_count))
        if (same->value == use->value) candidates &= context_.class_regs[same->detail];
      reg = take((use == plain.tied ? plain.def : use)->vreg(), candidates);
      moves_.write({use->vreg(), reg}, {use->vreg()});
      bind(use->vreg(), reg, false, 0);
      plain.inputs.add(reg);
    }
    use->reg = reg;
    next_[reg] = next_use(*use);
  }
  if (plain.tied) plain.def->reg = prepare_tied(inst, *plain.def, *plain.tied, plain.inputs);
  release_dead(plain.inputs);
  if (plain.def && plain.def->reg == no_reg) plain.def->reg = take(plain.def->vreg(), allowed(*plain.def));
}

// Puts first the operand whose register the result can best take over.
void Assigner::commute(const Inst& inst, const Operand& tied_def, Operand& first) {
  const Operands operands = function_.operands(inst);
  if (&first == &operands.back()) return;
  Operand& second = (&first)[1];
  if (!second.is_vreg() || second.part() != first.part()) return;
  if (context_.width(second.vreg()) != context_.width(first.vreg())) return;
  const Reg wanted = hint(tied_def.vreg());
  auto merit = [&](const Operand& use) {
    const Reg reg = context_.values[use.vreg()].reg;
    if (reg == no_reg) return context_.has_recipe(use.vreg()) ? 3 : 2;
    return next_use(use) != never ? 1 : reg == wanted ? 5 : 4;
  };
  if (merit(second) <= merit(first)) return;
  std::swap(first.value, second.value);
  std::swap(next_use(first), next_use(second));
}

// Frees a register that holds the tied use, for the result to overwrite. Returns none if the tie is to be undone.
Reg Assigner::prepare_tied(const Inst& inst, const Operand& def, Operand& use, RegSet inputs) {
  const Reg reg = use.reg;
  const Reg wanted = hint(def.vreg());
  const u32 width = context_.width(def.vreg());
  const RegSet free = (allowed(def) - occupied_).whole(width);
  const bool dies = next_[reg] == never;
  const bool is_untieable = function_.info(inst).has(InstInfo::untieable) &&
                            std::ranges::none_of(function_.operands(inst), [](const Operand& operand) {
                              return operand.kind == OperandKind::spilled;
                            });
  if (is_untieable && (!dies || (wanted != no_reg && free.has(wanted)))) return no_reg;

  // A value that is in its slot too, and not needed soon, is not worth a copy.
  const bool is_spare = !dirty_.has(reg) && next_[reg] >= length_ && context_.values[use.vreg()].hint != reg;
  if (dies || is_spare) {
    release(reg);
    return reg;
  }
  Reg other = no_reg;
  if (free.empty()) {
    other = cheapest_to_evict((allowed(def) - all_units(inputs)) | RegSet::of(reg, width), width);
    evict(other, width);
    if (other == reg) return reg;
  }
  if (wanted == reg) {
    if (other == no_reg) other = choose(use.vreg(), free);
    moves_.write({use.vreg(), other}, {use.vreg(), reg});
    occupied_.remove(reg, width);
    bind(use.vreg(), other, dirty_.has(reg), next_[reg]);
    return reg;
  }
  use.reg = other == no_reg ? choose(def.vreg(), free) : other;
  moves_.write({use.vreg(), use.reg}, {use.vreg(), reg});
  return use.reg;
}

// Lets the instruction read a spilled value from its slot, unless a register would serve another use in this block.
bool Assigner::fold(const Inst& inst, Operand& use) {
  const InstInfo& info = function_.info(inst);
  if (!use.has(Operand::memory) || use.has(Operand::tied | Operand::fixed) || info.has(InstInfo::returns)) return false;
  if (context_.has_recipe(use.vreg()) || info.memory_size > context_.spill_size(use.vreg())) return false;
  if (use.part() != 0) return false;
  if (next_use(use) < length_ && !(allowed(use) - occupied_).whole(context_.width(use.vreg())).empty()) return false;
  use.kind = OperandKind::spilled;
  return true;
}

// `end` is the size of the output just after the instruction.
void Assigner::define(const Inst& inst, const Operand& def, u32 end) {
  const VReg vreg = def.vreg();
  const Distance next = next_use(def);
  function_.frame.written.add(def.reg, context_.width(vreg));
  if (definitions) (*definitions)[vreg] = {end, def.reg, !function_.may_branch(inst)};
  if (!context_.values[vreg].stored_at_definition) {
    if (next != never) bind(vreg, def.reg, true, next);
  } else if (function_.may_branch(inst)) {
    bind(vreg, def.reg, true, length_);  // The edges store it.
  } else {
    moves_.write({vreg}, {vreg, def.reg});
    if (next != never) bind(vreg, def.reg, false, next);
  }
}

Reg Assigner::take(VReg vreg, RegSet candidates) {
  const u32 width = context_.width(vreg);
  if (const RegSet free = (candidates - occupied_).whole(width); !free.empty()) return choose(vreg, free);
  const Reg reg = cheapest_to_evict(candidates, width);
  evict(reg, width);
  return reg;
}

Reg Assigner::hint(VReg vreg) const {
  for (u32 steps = 0; vreg && steps < longest_affinity_chain; ++steps) {
    const ValueInfo& value = context_.values[vreg];
    if (value.hint != no_reg) return value.hint;
    vreg = value.affinity;
  }
  return no_reg;
}

bool Assigner::wants_callee_saved(VReg vreg) const {
  for (u32 steps = 0; vreg && steps < longest_affinity_chain; ++steps) {
    const ValueInfo& value = context_.values[vreg];
    if (value.call_frequency >= frequent_call * frequency_) return true;
    if (value.hint != no_reg) break;
    vreg = value.affinity;
  }
  return false;
}

// Looks a little past the last use, where the values that those registers are meant for are being computed.
RegSet Assigner::demanded_during(VReg vreg) const {
  constexpr u32 most_demands = 4;
  constexpr Distance margin = 4;
  const Distance last = std::min(context_.values[vreg].last_use, length_) + margin;
  RegSet regs = context_.values[vreg].last_use == never ? demanded_elsewhere : RegSet();
  for (u32 i = 0; i < demands_.size() && i < most_demands && demands_[i].position <= last; ++i)
    regs |= demands_[i].regs;
  return regs;
}

[[gnu::always_inline]] inline Reg Assigner::rank(VReg vreg, RegSet free, u32 width, bool crosses_calls) const {
  const RegSet preserved = context_.preserved_for(vreg);
  if (crosses_calls && frequency_ >= frequent_call) free &= preserved;
  if (frequency_ > 1) free.avoid(spoken_for_, width);
  free.avoid(context_.unsaved(), width);
  if (crosses_calls) free.prefer(preserved, width);
  free.avoid(spoken_for_, width);
  free.avoid(demanded_during(vreg), width);
  free.avoid(preserved, width);
  free.prefer(context_.registers.preferred, width);
  return free.first();
}

Reg Assigner::choose(VReg vreg, RegSet free) const {
  const u32 width = context_.width(vreg);
  const bool crosses_calls = wants_callee_saved(vreg) && !(free & context_.preserved_for(vreg)).empty();
  const Reg wanted = hint(vreg);
  if (wanted != no_reg && free.has(wanted) && (!crosses_calls || context_.preserved_for(vreg).has(wanted)))
    return wanted & -width;
  // With the width as a constant, the usual case pays nothing for the others.
  return width == 1 ? rank(vreg, free, 1, crosses_calls) : rank(vreg, free, width, crosses_calls);
}

u64 Assigner::eviction_gain(Reg reg) const {
  const VReg vreg = holder_[reg];
  const u64 distance = std::max(next_[reg], position_) - position_ + 1;
  if (context_.has_recipe(vreg)) return distance * 6;
  // What was defined outside the loop can be stored there.
  const BlockId home = context_.values[vreg].block;
  const bool needs_store = dirty_.has(reg) && context_.frequency(home) * 2 > frequency_;
  return needs_store ? distance : distance * 3;
}

// Of evicting all the values that overlap a register. There is at least one.
u64 Assigner::eviction_gain(Reg reg, u32 width) const {
  if (!context_.has_wide_classes) return eviction_gain(reg);
  const RegSet victims = first_units(RegSet::of(reg, width));
  u64 least = ~u64{0};
  for (const Reg victim : victims) least = std::min(least, eviction_gain(victim));
  return (least - 1) / victims.size() + 1;
}

Reg Assigner::cheapest_to_evict(RegSet candidates, u32 width) const {
  candidates = candidates.whole(width);
  if (candidates.empty()) fail("an instruction needs more registers than there are");
  Reg best = no_reg;
  u64 best_gain = 0;
  for (const Reg reg : candidates) {
    if (reg & (width - 1)) continue;
    if (const u64 gain = eviction_gain(reg, width); gain > best_gain) {
      best = reg;
      best_gain = gain;
    }
  }
  return best;
}

void Assigner::evict(Reg reg) {
  if (dirty_.has(reg)) {
    context_.require_slot(holder_[reg]);
    moves_.write({holder_[reg]}, {holder_[reg], reg});
  }
  release(reg);
}

void Assigner::evict(Reg reg, u32 width) {
  for (const Reg victim : first_units(RegSet::of(reg, width))) evict(victim);
}

// Where the values start that hold any of these units.
RegSet Assigner::first_units(RegSet units) const {
  if (!context_.has_wide_classes) return units & occupied_;
  RegSet firsts;
  for (const Reg unit : (units & occupied_)) firsts.add(context_.values[holder_[unit]].reg);
  return firsts;
}

// What the values occupy that start at these units.
RegSet Assigner::all_units(RegSet first_units) const {
  RegSet units = first_units;
  if (context_.has_wide_classes)
    for (const Reg reg : first_units) units.add(reg, context_.width(holder_[reg]));
  return units;
}

}  // namespace lathe::regalloc
