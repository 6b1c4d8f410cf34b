// An abstract interpretation in which each register and slot holds a set of value names. A definition gives its
// register one name and takes that name from everywhere else; a move copies a set; an edge gives each phi's name to
// the places that hold its argument; and where paths meet, only what holds on all of them remains.
//
// A value that is several units wide has a name for each, and a slot has a place for each.

#include "regalloc/checker.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "ir/cfg.h"
#include "support/error.h"

namespace lathe::regalloc {
namespace {

namespace generic = machine::generic;

using Name = u32;

Name name_of(VReg vreg, u32 unit) { return vreg.index * RegSet::max_width + unit; }
VReg value_of(Name name) { return VReg(name / RegSet::max_width); }

class Contents {
 public:
  using Place = u32;
  static constexpr Place everywhere = ~0U;  // Any place will do for an undefined value.

  bool holds(Place place, Name name) const { return has({place, name}) || has({everywhere, name}); }
  void add(Place place, Name name) {
    const Fact fact{place, name};
    if (!has(fact)) facts_.insert(std::ranges::lower_bound(facts_, fact), fact);
  }
  void clear(Place place) { facts_.erase(start_of(place), start_of(place + 1)); }
  void forget(VReg vreg) {
    std::erase_if(facts_, [&](const Fact& fact) { return value_of(fact.second) == vreg; });
  }
  void forget_what_calls_lose(const Function& function) {
    std::erase_if(facts_, [&](const Fact& fact) {
      const machine::RegClass reg_class = function.vregs[value_of(fact.second)].reg_class;
      return fact.first < RegSet::capacity &&
             function.target.registers.classes[reg_class].lost_in_calls.has(fact.first);
    });
  }
  void copy(Place to, Place from) {
    std::vector<Fact> copied(start_of(from), start_of(from + 1));
    for (Fact& fact : copied) fact.first = to;
    clear(to);
    facts_.insert(start_of(to), copied.begin(), copied.end());
  }

  Contents across(const Function& function, const Edge& edge) const {
    Contents after = *this;
    const Span<const Operand> phis = function.phis(edge.target);
    for (const Operand& phi : phis) after.forget(phi.vreg());
    for (u32 i = 0; i < phis.size(); ++i) {
      const Operand& argument = function.arguments(edge)[i];
      const VReg phi = phis[i].vreg();
      if (!argument.is_vreg()) {
        for (u32 unit = 0; unit < function.width(phi); ++unit) after.add(everywhere, name_of(phi, unit));
        continue;
      }
      for (const auto& [place, name] : facts_)
        if (value_of(name) == argument.vreg()) after.add(place, name_of(phi, name % RegSet::max_width));
    }
    return after;
  }

  // Returns whether anything was lost.
  bool meet(const Contents& other) {
    std::vector<Fact> common;
    for (const Fact& fact : facts_)
      if (other.holds(fact.first, fact.second)) common.push_back(fact);
    if (common.size() == facts_.size()) return false;
    for (const Fact& fact : other.facts_)
      if (has({everywhere, fact.second})) common.push_back(fact);
    std::ranges::sort(common);
    common.erase(std::unique(common.begin(), common.end()), common.end());
    facts_ = std::move(common);
    return true;
  }

 private:
  using Fact = std::pair<Place, Name>;

  bool has(const Fact& fact) const { return std::ranges::binary_search(facts_, fact); }
  std::vector<Fact>::const_iterator start_of(Place place) const {
    return std::ranges::lower_bound(facts_, Fact{place, 0});
  }

  std::vector<Fact> facts_;  // Sorted.
};

class Interpreter {
 public:
  explicit Interpreter(const Function& function) : function_(function), entries_(function.block_count()) {}

  void run() {
    const Vec<BlockId> order = ir::reverse_post_order(function_);
    std::vector<bool> is_stale(function_.block_count());
    entries_[function_.entry().index].emplace();
    is_stale[function_.entry().index] = true;
    for (bool again = true; std::exchange(again, false);) {
      for (const BlockId block : order) {
        if (!is_stale[block.index]) continue;
        is_stale[block.index] = false;
        Contents contents = *entries_[block.index];
        for (const Inst& inst : function_.code(block)) step(block, inst, contents);
        for (const Edge& edge : function_.edges(block))
          if (arrive(edge.target, contents.across(function_, edge))) again = is_stale[edge.target.index] = true;
      }
    }
  }

 private:
  bool arrive(BlockId block, Contents contents) {
    std::optional<Contents>& entry = entries_[block.index];
    if (entry) return entry->meet(contents);
    entry = std::move(contents);
    return true;
  }

  Contents::Place place(const Operand& operand) const {
    if (operand.is_vreg()) return operand.reg;
    const machine::SlotId slot = function_.vregs[operand.vreg()].slot;
    if (!slot) internal_error("register allocation: %", operand.value, " is in memory but has no slot");
    return RegSet::capacity + slot.index * RegSet::max_width;
  }
  u32 width(const Operand& operand) const { return function_.width(operand.vreg()); }

  void step(BlockId block, const Inst& inst, Contents& contents) const {
    const Span<const Operand> operands = function_.operands(inst);
    if (inst.opcode == generic::move || inst.opcode == generic::spill || inst.opcode == generic::reload) {
      for (u32 unit = 0; unit < width(operands[0]); ++unit)
        contents.copy(place(operands[0]) + unit, place(operands[1]) + unit);
      return;
    }

    for (const Operand& use : operands) {
      if ((!use.is_vreg() && use.kind != OperandKind::spilled) || use.is_def()) continue;
      for (u32 unit = 0; unit < width(use); ++unit)
        if (!contents.holds(place(use) + unit, name_of(use.vreg(), unit)))
          internal_error("register allocation: ", function_.info(inst).name, " in block ", block.index,
                         " does not find %", use.value, " where it reads it");
    }
    for (const Reg reg : function_.clobbers(inst)) contents.clear(reg);
    if (function_.info(inst).has(InstInfo::call)) contents.forget_what_calls_lose(function_);
    for (const Operand& def : operands) {
      if (!def.is_vreg() || !def.is_def()) continue;
      if (!function_.vregs[def.vreg()].has_recipe()) contents.forget(def.vreg());
      for (u32 unit = 0; unit < width(def); ++unit) {
        contents.clear(def.reg + unit);
        contents.add(def.reg + unit, name_of(def.vreg(), unit));
      }
    }
  }

  const Function& function_;
  std::vector<std::optional<Contents>> entries_;
};

}  // namespace

Checker::Checker(const Function& function, bool is_enabled)
    : function_(function), original_(function.arena()), is_enabled_(is_enabled) {
  if (is_enabled) original_.append(function.operand_pool);
}

void Checker::run() const {
  if (!is_enabled_) return;
  for (const BlockId block : function_.order)
    for (const Inst& inst : function_.code(block))
      if (inst.first_operand < original_.size()) check_constraints(inst);
  Interpreter(function_).run();
}

void Checker::check_constraints(const Inst& inst) const {
  const InstInfo& info = function_.info(inst);
  auto require = [&](bool holds, std::string_view what) {
    if (!holds) internal_error("register allocation: ", info.name, ": ", what);
  };
  const Span<const machine::RegClassInfo> classes = function_.target.registers.classes;
  std::vector<Reg> tied[2];
  RegSet uses, late_uses, defs, early_defs;
  RegSet fixed[2];  // Uses, then definitions. Inline assembly may name one register for an input and an early output.
  for (u32 i = 0; i < inst.operand_count; ++i) {
    const Operand& before = original_[inst.first_operand + i];
    const Operand& operand = function_.operands(inst)[i];
    if (operand.kind == OperandKind::spilled) require(before.has(Operand::memory), "an operand cannot be in memory");
    if (!operand.is_vreg()) continue;
    require(operand.reg != no_reg, "an operand has no register");
    const u32 width = function_.width(operand.vreg());
    require(operand.reg % width == 0, "an operand's register is not aligned to its width");
    if (before.has(Operand::fixed)) {
      require(operand.reg == before.reg, "an operand left its fixed register");
      fixed[operand.is_def()].add(operand.reg, width);
    } else {
      const RegSet allowed = classes[function_.vregs[operand.vreg()].reg_class].regs & classes[before.detail].regs;
      require((allowed - function_.frame.reserved).has_all(operand.reg, width),
              "an operand's register is not of its class");
    }
    if (operand.has(Operand::tied)) tied[operand.is_def()].push_back(operand.reg);
    if (operand.is_def()) {
      require(!defs.has_any(operand.reg, width), "two definitions share a register");
      defs.add(operand.reg, width);
      if (operand.has(Operand::early)) early_defs.add(operand.reg, width);
    } else if (!operand.has(Operand::tied)) {
      uses.add(operand.reg, width);
      if (operand.has(Operand::late) && !before.has(Operand::fixed)) late_uses.add(operand.reg, width);
    }
  }
  require(tied[0] == tied[1] || info.has(InstInfo::untieable), "tied operands have different registers");
  require(((early_defs & uses) - (fixed[0] & fixed[1])).empty(), "an early definition overwrites a use");
  require((late_uses & (defs | function_.clobbers(inst))).empty(), "a late use is overwritten");
}

}  // namespace lathe::regalloc
