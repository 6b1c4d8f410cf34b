#include "regalloc/boundaries.h"

namespace lathe::regalloc {
namespace {

// Weighing a loop visits the loops inside it again, so the header of a taller nest is treated as any other join.
constexpr u32 tallest_weighed_nest = 8;

}  // namespace

Boundaries::Boundaries(Context& context, const ir::FlowGraph& graph, const analysis::Loops& loops,
                       const Liveness& liveness, const Banks& banks, const Survey& survey, Assigner& assigner)
    : context_(context),
      function_(context.function),
      loops_(loops),
      liveness_(liveness),
      banks_(banks),
      survey_(survey),
      assigner_(assigner),
      blocks_(function_.arena(), function_.block_count()),
      held_(function_.arena()),
      incoming_(function_.arena()),
      spoken_for_(function_.arena(), loops.ids().size()),
      candidates_(function_.arena()),
      ranked_(function_.arena()),
      weights_(function_.arena(), loops.ids().empty() ? 0 : function_.vregs.size()) {
  held_.reserve(graph.order().size() * 12);
  for (const BlockId block : graph.order()) {
    blocks_[block].incoming.start = incoming_.size();
    incoming_.extend(graph.predecessors(block).size());
  }
  for (const BlockId block : graph.order()) {
    u32 index = 0;
    for (const Edge& edge : function_.edges(block)) {
      Slice& list = blocks_[edge.target].incoming;
      incoming_[list.start + list.count++] = {block, index++, context.frequency(block) * edge.probability};
    }
  }
}

void Boundaries::enter(BlockId block) {
  block_ = block;
  free_ = context_.class_regs[0];
  if (function_.blocks[block].is_landing_pad) free_ -= context_.registers.exception_registers;
  const analysis::LoopId loop = loops_.innermost(block);
  const bool is_header = loops_.is_header(block);
  assigner_.prepare(block, survey_.demands(block), loop ? spoken_for_[loop] : RegSet());

  const u32 start = held_.size();
  if (incoming(block).size() == 1 && function_.phis(block).empty()) {
    inherit(block, incoming(block)[0].from);
  } else if (!incoming(block).empty()) {
    const float arriving = gather_candidates(block);
    if (is_header && loops_[loop].height <= tallest_weighed_nest) {
      choose_at_loop(loop, arriving);
    } else {
      choose_at_join(arriving);
    }
    for (const Candidate& candidate : candidates_) {
      const VReg vreg = candidate.live.vreg;
      if (is_header) context_.values[vreg].hint = candidate.reg;
      if (candidate.reg == no_reg) {
        if (candidate.is_phi) context_.require_slot(vreg);
        continue;
      }
      held_.push_back({vreg, candidate.reg, candidate.is_phi || candidate.is_dirty});
      assigner_.hold(held_.back(), candidate.live.distance);
      if (is_header) spoken_for_[loop].add(candidate.reg, width(candidate));
    }
    if (is_header) assigner_.prepare(block, survey_.demands(block), spoken_for_[loop]);
  }
  blocks_[block].entry = {start, held_.size() - start};
}

void Boundaries::leave(BlockId block) {
  const u32 start = held_.size();
  assigner_.leave(held_);
  blocks_[block].exit = {start, held_.size() - start};
  for (const Edge& edge : function_.edges(block))
    if (!function_.phis(edge.target).empty() && loops_.position(edge.target) > loops_.position(block))
      hint_phis(block, edge);
}

// The other arguments of a phi will make for the register in which its hottest one so far arrives.
void Boundaries::hint_phis(BlockId from, const Edge& edge) {
  constexpr float rare = 0.2F;
  const float frequency = context_.frequency(from) * edge.probability;
  float& hottest = blocks_[edge.target].hottest_edge;
  if (frequency <= hottest) return;
  hottest = frequency;
  const bool is_rare = frequency < rare * context_.frequency(edge.target);
  const HeldView before(context_, exit(from));
  const Span<const Operand> arguments = function_.arguments(edge);
  for (u32 i = 0; i < arguments.size(); ++i) {
    if (!arguments[i].is_vreg() || before.reg(arguments[i].vreg()) == no_reg) continue;
    const VReg phi = function_.phis(edge.target)[i].vreg();
    if (!is_rare || assigner_.hint(phi) == no_reg) context_.values[phi].hint = before.reg(arguments[i].vreg());
  }
}

void Boundaries::inherit(BlockId block, BlockId from) {
  Distance distances[RegSet::capacity];
  const u32 start = held_.size();
  {
    const HeldView before(context_, exit(from));
    for (const LiveValue& live : liveness_.live_in(block)) {
      const Reg reg = before.reg(live.vreg);
      if (reg == no_reg || !free_.has_all(reg, context_.width(live.vreg))) continue;
      held_.push_back({live.vreg, reg, before.is_dirty(live.vreg)});
      distances[reg] = live.distance;
    }
  }
  for (u32 i = start; i < held_.size(); ++i) assigner_.hold(held_[i], distances[held_[i].reg]);
}

// Looks at the edges whose sources have been allocated, and returns their total frequency.
float Boundaries::gather_candidates(BlockId block) {
  candidates_.clear();
  for (const LiveValue& live : liveness_.live_in(block))
    candidates_.push_back({live, context_.values[live.vreg].block == block});
  float arriving = 0;
  float hottest = -1;
  for (const Incoming& edge : incoming(block)) {
    if (loops_.position(edge.from) >= loops_.position(block)) continue;
    arriving += edge.frequency;
    const bool is_hottest = edge.frequency > hottest;
    hottest = std::max(hottest, edge.frequency);
    const HeldView before(context_, exit(edge.from));
    const Span<const Operand> arguments = function_.arguments(function_.edges(edge.from)[edge.edge]);
    for (Candidate& candidate : candidates_) {
      VReg source = candidate.live.vreg;
      if (candidate.is_phi) {
        const Operand& argument = arguments[context_.values[source].phi_index];
        if (!argument.is_vreg() || context_.has_recipe(argument.vreg())) {
          candidate.in_register += edge.frequency;
          continue;
        }
        source = argument.vreg();
      }
      const Reg reg = before.reg(source);
      if (reg == no_reg) continue;
      candidate.in_register += edge.frequency;
      candidate.is_dirty |= before.is_dirty(source);
      if (is_hottest || candidate.arrives_in == no_reg) candidate.arrives_in = reg;
    }
  }
  return arriving;
}

bool Boundaries::claim(Candidate& candidate, Reg reg) {
  if (reg == no_reg || !regs_for(candidate).has(reg)) return false;
  candidate.reg = reg;
  free_.remove(reg, width(candidate));
  if (candidate.is_phi || reg != candidate.arrives_in) function_.frame.written.add(reg, width(candidate));
  return true;
}

void Boundaries::choose_at_join(float arriving) {
  const Distance length = function_.blocks[block_].insts.count;
  ranked_.clear();
  for (Candidate& candidate : candidates_) {
    const float share = candidate.in_register / arriving;
    const bool is_safe =
        !candidate.live.is_after_call ||
        (candidate.arrives_in != no_reg && context_.preserved_for(candidate.live.vreg).has(candidate.arrives_in));
    const bool is_needed_here = candidate.live.distance < length && is_safe;
    if (share > 0.999F || (is_safe && share > 0.5F) || (is_needed_here && (share > 0.2F || candidate.is_phi)))
      ranked_.push_back(&candidate);
  }
  // Those that most edges bring in a register come first, and among them those that are needed soonest.
  std::ranges::sort(ranked_, [](const Candidate* a, const Candidate* b) {
    return std::tuple(b->in_register, a->live.distance, a) < std::tuple(a->in_register, b->live.distance, b);
  });
  for (Candidate* candidate : ranked_)
    if (!candidate->is_phi) claim(*candidate, candidate->arrives_in);
  for (Candidate* candidate : ranked_)
    if (candidate->is_phi) claim(*candidate, candidate->arrives_in);
  for (Candidate* candidate : ranked_)
    if (candidate->reg == no_reg && !regs_for(*candidate).empty())
      claim(*candidate, assigner_.choose(candidate->live.vreg, regs_for(*candidate)));
}

// Also sets the candidates' weights.
Boundaries::LoopLoad Boundaries::weigh(analysis::LoopId loop) {
  constexpr float argument_weight = 0.3F;  // Passing a value to a phi is free if both are in memory.
  constexpr float recipe_weight = 0.6F;
  constexpr float hot = 0.2F;
  const float unit = context_.frequency(block_);
  for (const Candidate& candidate : candidates_) weights_[candidate.live.vreg] = 0;
  LoopLoad load;
  for (const BlockId block : loops_.blocks(loop)) {
    const float frequency = context_.frequency(block) / unit;
    for (const LiveValue& use : liveness_.used(block)) weights_[use.vreg] += frequency;
    for (const Edge& edge : function_.edges(block)) {
      if (!loops_.contains(loop, edge.target)) continue;
      for (const Operand& argument : function_.arguments(edge))
        if (argument.is_vreg()) weights_[argument.vreg()] += argument_weight * frequency * edge.probability;
    }
    const Survey::BlockFacts& facts = survey_[block];
    if (facts.has_call) load.calls += frequency;
    if (frequency >= hot) load.demanded |= facts.demanded;
    for (u32 bank = 0; bank < banks_.count(); ++bank)
      if (facts.excess[bank] > 0)
        load.crowded[bank][std::min<u32>(facts.excess[bank], LoopLoad::most_excess) - 1] += frequency;
  }
  for (u32 bank = 0; bank < banks_.count(); ++bank)
    for (u32 n = LoopLoad::most_excess - 1; n-- > 0;) load.crowded[bank][n] += load.crowded[bank][n + 1];
  for (Candidate& candidate : candidates_) {
    // A phi in memory costs stores as well as loads.
    const float factor = candidate.is_phi ? 2 : context_.has_recipe(candidate.live.vreg) ? recipe_weight : 1;
    candidate.weight = weights_[candidate.live.vreg] * factor;
  }
  return load;
}

void Boundaries::choose_at_loop(analysis::LoopId loop, float arriving) {
  const LoopLoad load = weigh(loop);
  arriving /= context_.frequency(block_);
  for (u32 bank = 0; bank < banks_.count(); ++bank) {
    ranked_.clear();
    u32 units = 0;
    for (Candidate& candidate : candidates_) {
      if (banks_.of(candidate.live.vreg) != bank) continue;
      ranked_.push_back(&candidate);
      units += width(candidate);
    }
    std::ranges::sort(ranked_, [](const Candidate* a, const Candidate* b) {
      return std::tuple(b->weight, a->live.distance, a) < std::tuple(a->weight, b->live.distance, b);
    });
    // From the lightest up: a value stays in memory if its uses are rarer than the places that would evict it.
    const RegSet regs = banks_.regs(bank) & free_;
    for (u32 dropped = 0; !ranked_.empty();) {
      const Candidate& lightest = *ranked_.back();
      const float evictions = std::min(load.crowded[bank][std::min(dropped, LoopLoad::most_excess - 1)], 1.0F);
      const bool is_loaded = lightest.arrives_in != no_reg || lightest.is_phi;
      const float gain = lightest.weight + (is_loaded ? arriving : -arriving) / 2;
      if (gain > evictions * 1.01F && units - dropped <= regs.size()) break;
      dropped += width(*ranked_.pop_back());
    }
    place_in_loop(ranked_, regs, load, arriving);
  }
}

// `chosen` has the heaviest first.
void Boundaries::place_in_loop(Span<Candidate*> chosen, RegSet regs, const LoopLoad& load, float arriving) {
  const RegSet callee_saved = regs & context_.preserved;
  const float unit = context_.frequency(block_);
  auto crosses_calls = [&](const Candidate& candidate) {
    if (load.calls <= arriving / 2 || (callee_saved & context_.preserved_for(candidate.live.vreg)).empty())
      return false;
    return !candidate.is_phi || context_.values[candidate.live.vreg].call_frequency > unit * load.calls / 4;
  };
  RegSet incumbents;
  for (const Candidate* candidate : chosen)
    if (candidate->arrives_in != no_reg) incumbents.add(candidate->arrives_in, width(*candidate));

  auto place = [&](Span<Candidate*> group, bool is_saved) {
    auto within = [&](const Candidate& candidate) {
      return is_saved ? regs & context_.preserved_for(candidate.live.vreg) : regs;
    };
    for (Candidate* candidate : group) {
      const Reg reg = candidate->arrives_in;
      if (reg != no_reg && within(*candidate).has(reg) && !load.demanded.has_any(reg, width(*candidate)))
        claim(*candidate, reg);
    }
    for (Candidate* candidate : group) {
      RegSet free = (regs_for(*candidate) & within(*candidate)).whole(width(*candidate));
      if (candidate->reg != no_reg || free.empty()) continue;
      free.avoid(load.demanded, width(*candidate));
      free.avoid(incumbents, width(*candidate));
      claim(*candidate, assigner_.choose(candidate->live.vreg, free));
    }
  };
  // The heaviest of those that cross calls move to the front, and get the callee-saved registers.
  u32 saved = 0;
  for (u32 i = 0, units = 0; i < chosen.size() && units < callee_saved.size(); ++i) {
    if (!crosses_calls(*chosen[i])) continue;
    units += width(*chosen[i]);
    std::rotate(&chosen[saved++], &chosen[i], &chosen[i] + 1);
  }
  place(chosen.first(saved), true);
  place(chosen.subspan(saved), false);
}

}  // namespace lathe::regalloc
