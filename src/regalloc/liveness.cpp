#include "regalloc/liveness.h"

namespace lathe::regalloc {
namespace {

constexpr Distance furthest = 1 << 30;
constexpr Distance loop_exit_length = 1 << 14;
// Later sweeps only complete the sets: distances are a heuristic, and need not settle.
constexpr u32 sweeps_that_refine = 2;

Distance edge_length(float probability) {
  constexpr float rarest = 1.0F / 512;
  constexpr float length_at_even_odds = 6;
  return static_cast<Distance>(length_at_even_odds * (1 / std::max(probability, rarest) - 1));
}

}  // namespace

Liveness::Liveness(Context& context, const ir::FlowGraph& graph, const analysis::Loops& loops)
    : context_(context),
      function_(context.function),
      graph_(graph),
      loops_(loops),
      blocks_(function_.arena(), function_.block_count()),
      pool_(function_.arena()),
      gathered_(function_.arena()),
      gathered_at_(function_.arena(), function_.vregs.size()) {
  pool_.reserve(function_.block_count() * 12);
}

bool Liveness::compute() {
  const Span<const BlockId> order = loops_.order();
  for (const BlockId block : order) find_uses(block);

  const u64 budget = 4'000'000 + u64{100} * function_.insts.size();
  bool again = true;
  for (u32 sweep = 0; std::exchange(again, false); ++sweep) {
    work_ += order.size();
    for (u32 position = order.size(); position-- > 0;) {
      const BlockId block = order[position];
      if (!std::exchange(blocks_[block].is_stale, false) || !update(block, sweep < sweeps_that_refine)) continue;
      if (work_ > budget) return false;
      for (const BlockId from : graph_.predecessors(block)) {
        blocks_[from].is_stale = true;
        again |= loops_.position(from) >= position;
      }
    }
  }
  return true;
}

bool Liveness::keeps_recipes(BlockId block) const {
  constexpr float hot = 0.4F;
  const analysis::LoopId loop = loops_.innermost(block);
  return loop && loops_[loop].height == 1 && context_.frequency(block) >= hot * context_.frequency(loops_[loop].header);
}

// Blocks come in an order that has definitions before their uses.
void Liveness::find_uses(BlockId block) {
  u32 phi_index = 0;
  for (const Operand& phi : function_.phis(block)) {
    ValueInfo& value = context_.values[phi.vreg()];
    value.block = block;
    value.phi_index = phi_index++;
    value.is_phi = true;
  }
  gathered_.clear();
  BlockSets& sets = blocks_[block];
  const bool with_recipes = keeps_recipes(block);
  Distance position = 0;
  for (const Inst& inst : function_.code(block)) {
    for (const Operand& operand : function_.operands(inst)) {
      if (!operand.is_vreg()) continue;
      ValueInfo& value = context_.values[operand.vreg()];
      if (operand.is_def()) {
        value.block = block;
      } else if (value.block != block || value.is_phi) {
        // A use that needs a copy of its own is as well served by the recipe.
        if (context_.has_recipe(operand.vreg()) && (!with_recipes || operand.has(Operand::tied | Operand::fixed)))
          continue;
        gather({operand.vreg(), position, sets.has_call});
      }
    }
    sets.has_call |= function_.info(inst).has(InstInfo::call);
    ++position;
  }
  sets.used = pool_.append(gathered_);
}

void Liveness::gather(const LiveValue& value) {
  u32& at = gathered_at_[value.vreg];
  if (at >= gathered_.size() || gathered_[at].vreg != value.vreg) {
    at = gathered_.size();
    gathered_.push_back(value);
  } else if (value.distance < gathered_[at].distance) {
    gathered_[at] = value;
  }
}

void Liveness::gather_live_out(BlockId block) {
  const Distance length = function_.blocks[block].insts.count;
  const bool has_call = blocks_[block].has_call;
  for (const Edge& edge : function_.edges(block)) {
    const Distance extra =
        length + (loops_.is_exit(block, edge.target) ? loop_exit_length : edge_length(edge.probability));
    const bool same_loop = loops_.innermost(block) == loops_.innermost(edge.target);
    for (const LiveValue& live : live_in(edge.target)) {
      VReg vreg = live.vreg;
      if (const ValueInfo& value = context_.values[vreg]; value.block == edge.target) {
        const Operand& argument = function_.arguments(edge)[value.phi_index];
        if (!argument.is_vreg() || context_.has_recipe(argument.vreg())) continue;
        vreg = argument.vreg();
      } else if (!same_loop && context_.has_recipe(vreg)) {
        continue;
      }
      gather({vreg, std::min(live.distance + extra, furthest), live.is_after_call || has_call});
    }
    work_ += live_in(edge.target).size();
  }
}

Span<const LiveValue> Liveness::live_out(BlockId block) {
  gathered_.clear();
  gather_live_out(block);
  return gathered_;
}

// Returns whether the predecessors need another look.
bool Liveness::update(BlockId block, bool refine_distances) {
  gathered_.clear();
  for (const LiveValue& value : used(block)) gather(value);
  gather_live_out(block);
  u32 count = 0;
  u64 total_distance = 0;
  for (const LiveValue& live : gathered_) {
    const ValueInfo& value = context_.values[live.vreg];
    if (value.block == block && !value.is_phi) continue;
    total_distance += live.distance;
    gathered_[count++] = live;
  }
  gathered_.truncate(count);

  BlockSets& sets = blocks_[block];
  const bool has_grown = count > sets.live_in.count;
  if (has_grown) {
    sets.live_in = pool_.append(gathered_);
  } else {
    std::ranges::copy(gathered_, pool_[sets.live_in].begin());
  }
  return (std::exchange(sets.total_distance, total_distance) != total_distance && refine_distances) || has_grown;
}

}  // namespace lathe::regalloc
