#include "regalloc/survey.h"

namespace lathe::regalloc {

Banks::Banks(const Context& context) : function_(context.function) {
  for (u32 reg_class = 1; reg_class < context.registers.classes.size(); ++reg_class) {
    const RegSet regs = context.class_regs[reg_class];
    u32 bank = 0;
    while (bank < count_ && (regs_[bank] & regs).empty()) ++bank;
    assert(bank < most);
    count_ = std::max(count_, bank + 1);
    regs_[bank] |= regs;
    of_class_[reg_class] = bank;
  }
}

Survey::Survey(Context& context, const Banks& banks, Liveness& liveness, Span<const BlockId> order)
    : context_(context),
      function_(context.function),
      banks_(banks),
      blocks_(function_.arena(), function_.block_count()),
      demands_(function_.arena()),
      ranges_(function_.arena(), function_.vregs.size()),
      recipes_(function_.arena()) {
  for (u32 bank = 0; bank < banks.count(); ++bank) {
    registers_[bank] = banks.regs(bank).size();
    callee_saved_[bank] = (banks.regs(bank) & context.preserved).size();
  }
  for (u32 position = order.size(); position-- > 0;) walk(order[position], liveness);
}

void Survey::walk(BlockId block, Liveness& liveness) {
  block_ = block;
  frequency_ = context_.frequency(block);
  calls_ = 0;
  for (const LiveValue& live : liveness.live_out(block)) begin_range(live.vreg, live.distance);
  for (const Edge& edge : function_.edges(block)) {
    const Span<const Operand> arguments = function_.arguments(edge);
    for (u32 i = 0; i < arguments.size(); ++i)
      if (arguments[i].is_vreg())
        note_affinity(arguments[i].vreg(), function_.phis(edge.target)[i].vreg(), frequency_ * edge.probability);
  }

  BlockFacts& facts = blocks_[block];
  facts.demands.start = demands_.size();
  const Span<const Inst> code = function_.code(block);
  for (u32 position = code.size(); position-- > 0;) visit(code[position], position, facts);
  facts.demands.count = demands_.size() - facts.demands.start;
  std::ranges::reverse(demands_[facts.demands]);
  facts.has_call = calls_ > 0;
  demanded_ |= facts.demanded;

  for (const LiveValue& live : liveness.live_in(block)) end_range(live.vreg);
  while (!recipes_.empty()) end_range(recipes_.pop_back());
}

void Survey::visit(const Inst& inst, Distance position, BlockFacts& facts) {
  const Span<const Operand> operands = function_.operands(inst);
  const InstInfo& info = function_.info(inst);
  const bool is_call = info.has(InstInfo::call) && !info.has(InstInfo::returns);
  RegSet demanded = is_call ? RegSet() : info.clobbers;
  bool has_tie = inst.opcode == machine::generic::copy;
  for (u32 i = 0; i < operands.size(); ++i) {
    const Operand& operand = operands[i];
    if (!operand.is_vreg()) continue;
    context_.next_use[inst.first_operand + i] = ranges_[operand.vreg()].next_use;
    if (operand.has(Operand::fixed)) demanded.add(operand.reg, context_.width(operand.vreg()));
    if (!operand.is_def()) continue;
    has_tie |= operand.has(Operand::tied);
    end_range(operand.vreg());
  }
  if (has_tie) note_affinities(inst);
  if (is_call) {
    ++calls_;
    note_pressure(facts, callee_saved_);
  } else if (inst.opcode != machine::generic::entry && !info.has(InstInfo::returns)) {
    facts.demanded |= demanded;
  }
  if (!demanded.empty()) demands_.push_back({position, demanded});
  for (const Reg reg : demanded) ++times_demanded_[reg];

  for (const Operand& use : operands) {
    if (!use.is_vreg() || use.is_def()) continue;
    ValueInfo& value = context_.values[use.vreg()];
    if (ranges_[use.vreg()].next_use == never) {
      begin_range(use.vreg(), position);
      if (value.block == block_) value.last_use = position;
      if (context_.has_recipe(use.vreg())) recipes_.push_back(use.vreg());
      note_pressure(facts, registers_);
    }
    ranges_[use.vreg()].next_use = position;
    // The earliest fixed use gives the hint, unless a much hotter phi has a claim.
    if (use.has(Operand::fixed) && frequency_ * 2 > ranges_[use.vreg()].affinity_frequency) {
      value.hint = use.reg;
      ranges_[use.vreg()].hint_frequency = frequency_;
      ranges_[use.vreg()].demands_at_hint = times_demanded_[use.reg];
    }
  }
}

// A use that dies at a tie hands its register on.
void Survey::note_affinities(const Inst& inst) {
  const Span<const Operand> operands = function_.operands(inst);
  const bool any_use = inst.opcode == machine::generic::copy || function_.info(inst).has(InstInfo::commutative);
  for (u32 i = 1; i < operands.size() && i <= 2; ++i) {
    const Operand& use = operands[i];
    if (use.is_vreg() && !use.is_def() && (any_use || use.has(Operand::tied)) && ranges_[use.vreg()].next_use == never)
      note_affinity(use.vreg(), operands[0].vreg(), frequency_);
  }
}

void Survey::note_affinity(VReg from, VReg to, float frequency) {
  if (from == to || frequency <= ranges_[from].affinity_frequency || context_.has_recipe(from)) return;
  ranges_[from].affinity_frequency = frequency;
  context_.values[from].affinity = to;
  // A loop's result is better moved once after the loop than on every way round it.
  if (frequency >= ranges_[from].hint_frequency * 2) context_.values[from].hint = no_reg;
}

void Survey::note_pressure(BlockFacts& facts, const u32* capacity) const {
  for (u32 bank = 0; bank < banks_.count(); ++bank)
    if (live_[bank] > capacity[bank] + facts.excess[bank])
      facts.excess[bank] = std::min(live_[bank] - capacity[bank], 255U);
}

void Survey::begin_range(VReg vreg, Distance next_use) {
  ranges_[vreg].next_use = next_use;
  ranges_[vreg].calls_at_end = calls_;
  if (const Reg hint = context_.values[vreg].hint; hint != no_reg)
    ranges_[vreg].demands_at_hint = times_demanded_[hint];
  live_[banks_.of(vreg)] += context_.width(vreg);
}

void Survey::end_range(VReg vreg) {
  Range& range = ranges_[vreg];
  if (range.next_use == never) return;
  range.next_use = never;
  live_[banks_.of(vreg)] -= context_.width(vreg);
  // It would only be moved out of a register that something else needs on the way.
  if (Reg& hint = context_.values[vreg].hint; hint != no_reg && times_demanded_[hint] != range.demands_at_hint)
    hint = no_reg;
  if (!context_.has_recipe(vreg))
    context_.values[vreg].call_frequency += frequency_ * static_cast<float>(calls_ - range.calls_at_end);
}

}  // namespace lathe::regalloc
