#include "opt/phi_placement.h"

namespace lathe::opt {

using ir::BlockId;

PhiPlacement::PhiPlacement(const ir::FlowGraph& graph, const ir::Dominators& dominators)
    : graph_(graph),
      dominators_(dominators),
      variables_(graph.arena()),
      blocks_(graph.arena(), graph.block_count()),
      links_(graph.arena()),
      live_(graph.arena()),
      work_(graph.arena()) {}

void PhiPlacement::prepend(u32& list, u32 item) {
  links_.push_back({item, list});
  list = links_.size() - 1;
}

void PhiPlacement::note_write(VariableId variable, BlockId block) {
  if (!starts_with(variables_[variable].writes, block)) prepend(variables_[variable].writes, block.index);
}

void PhiPlacement::note_read(VariableId variable, BlockId block) {
  Variable& lists = variables_[variable];
  if (!starts_with(lists.writes, block) && !starts_with(lists.reads, block)) prepend(lists.reads, block.index);
}

void PhiPlacement::place() {
  if (graph_.order().size() == 1) return;
  const bool has_frontiers = find_frontiers();
  for (const VariableId variable : variables_.ids()) {
    if (variables_[variable].reads == end) continue;
    for (u32 link = variables_[variable].writes; link != end; link = links_[link].next)
      blocks_[BlockId(links_[link].item)].writes = variable;
    has_frontiers ? place_on_frontiers(variable) : place_at_joins(variable);
  }
}

// Gives up on a deep nest of loops, whose frontiers are quadratic.
bool PhiPlacement::find_frontiers() {
  const u32 limit = links_.size() + 32 * graph_.order().size() + 1024;
  for (const BlockId join : graph_.order()) {
    for (BlockId block : graph_.predecessors(join)) {
      for (; block != dominators_.parent(join) && !starts_with(blocks_[block].frontier, join);
           block = dominators_.parent(block))
        prepend(blocks_[block].frontier, join.index);
    }
    if (links_.size() > limit) return false;
  }
  return true;
}

bool PhiPlacement::find_live_blocks(VariableId variable, u32 budget) {
  live_.clear();
  auto mark = [&](BlockId block) {
    blocks_[block].is_live = variable;
    live_.push_back(block);
  };
  for (u32 link = variables_[variable].reads; link != end; link = links_[link].next) mark(BlockId(links_[link].item));
  for (u32 i = 0; i < live_.size(); ++i) {
    for (const BlockId from : graph_.predecessors(live_[i])) {
      if (budget-- == 0) return false;
      if (blocks_[from].is_live != variable && blocks_[from].writes != variable) mark(from);
    }
  }
  return true;
}

void PhiPlacement::place_on_frontiers(VariableId variable) {
  constexpr u32 longest_walk = 400;
  for (u32 link = variables_[variable].writes; link != end; link = links_[link].next)
    if (const BlockId block(links_[link].item); blocks_[block].frontier != end) work_.push_back(block);
  if (work_.empty()) return;
  const bool knows_liveness = find_live_blocks(variable, longest_walk);
  while (!work_.empty()) {
    for (u32 link = blocks_[work_.pop_back()].frontier; link != end; link = links_[link].next) {
      const BlockId join(links_[link].item);
      Block& block = blocks_[join];
      if (block.is_reached == variable || (knows_liveness && block.is_live != variable)) continue;
      block.is_reached = variable;
      prepend(block.phis, variable.index);
      if (block.writes != variable) work_.push_back(join);
    }
  }
}

void PhiPlacement::place_at_joins(VariableId variable) {
  find_live_blocks(variable, ~0U);
  for (const BlockId block : live_)
    if (graph_.predecessors(block).size() > 1) prepend(blocks_[block].phis, variable.index);
}

}  // namespace lathe::opt
