#include "analysis/loops.h"

namespace lathe::analysis {

using ir::BlockId;

Loops::Loops(const ir::FlowGraph& graph, const ir::Dominators* dominators)
    : loops_(graph.arena()), nodes_(graph.arena(), graph.block_count()), order_(graph.arena(), graph.order().size()) {
  if (graph.has_cycle() && dominators) {
    discover(graph, *dominators);
  } else if (graph.has_cycle()) {
    discover(graph, ir::Dominators(graph));
  }
  arrange(graph);
}

// Inner loops first. A loop is what a walk backward from its latches meets, stepping over the loops already found.
void Loops::discover(const ir::FlowGraph& graph, const ir::Dominators& dominators) {
  IdVec<LoopId, LoopId> enclosing(graph.arena());  // A union-find forest; a root is its own parent.
  auto outermost = [&](LoopId loop) {
    while (enclosing[loop] != loop) loop = enclosing[loop] = enclosing[enclosing[loop]];
    return loop;
  };
  Vec<BlockId> work(graph.arena());
  for (u32 i = graph.order().size(); i-- > 0;) {
    const BlockId header = graph.order()[i];
    for (const BlockId from : graph.predecessors(header))
      if (dominators.dominates(header, from)) work.push_back(from);
    if (work.empty()) continue;

    const LoopId loop = loops_.add({.header = header, .blocks = {0, 1}});
    enclosing.push_back(loop);
    nodes_[header].loop = loop;
    while (!work.empty()) {
      const BlockId block = work.pop_back();
      if (!innermost(block)) {
        nodes_[block].loop = loop;
        ++loops_[loop].blocks.count;
        work.append(graph.predecessors(block));
      } else if (const LoopId inner = outermost(innermost(block)); inner != loop) {
        loops_[inner].parent = enclosing[inner] = loop;
        loops_[loop].blocks.count += loops_[inner].blocks.count;
        loops_[loop].height = std::max(loops_[loop].height, loops_[inner].height + 1);
        work.append(graph.predecessors(loops_[inner].header));
      }
    }
  }
}

// Keeps reverse post-order, but a header claims room for its whole loop.
void Loops::arrange(const ir::FlowGraph& graph) {
  IdVec<LoopId, u32> next_in_loop(graph.arena(), loops_.size());
  u32 next_outside = 0;
  auto next = [&](LoopId loop) -> u32& { return loop ? next_in_loop[loop] : next_outside; };
  for (const BlockId block : graph.order()) {
    if (is_header(block)) {
      Loop& loop = loops_[innermost(block)];
      next(innermost(block)) = loop.blocks.start = next(loop.parent);
      next(loop.parent) += loop.blocks.count;
      if (loop.parent) loop.depth = loops_[loop.parent].depth + 1;
    }
    nodes_[block].position = next(innermost(block))++;
    order_[position(block)] = block;
  }
}

}  // namespace lathe::analysis
