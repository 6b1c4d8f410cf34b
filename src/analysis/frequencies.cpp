// Wu and Larus's method (1994): inner loops first, send one unit of flow from the header and see how much returns.
// That gives the loop's trip count, and a last sweep over the whole function then multiplies it in.

#include "analysis/frequencies.h"

namespace lathe::analysis {
namespace {

using ir::BlockId;

constexpr u32 tallest_measured_nest = 8;  // Each level costs another sweep over the blocks inside it.
constexpr float most_trips = 1024;
constexpr float rarest = 1e-9F;
constexpr float most_frequent = 1e15F;

class Estimator {
 public:
  Estimator(const ir::FlowGraph& graph, const Loops& loops, Span<const float> probabilities)
      : graph_(graph),
        loops_(loops),
        probabilities_(probabilities),
        trips_(graph.arena(), loops.ids().size(), 1.0F),
        frequencies_(graph.arena(), graph.block_count()) {}

  Frequencies run() {
    for (const LoopId loop : loops_.ids())
      if (loops_[loop].height <= tallest_measured_nest)
        trips_[loop] = 1 / std::max(1 - flow(loops_.blocks(loop), loop), 1 / most_trips);
    flow(loops_.order(), {});
    return std::move(frequencies_);
  }

 private:
  // Returns the flow that comes back to the first block.
  float flow(Span<const BlockId> blocks, LoopId region) {
    for (const BlockId block : blocks) frequencies_[block] = 0;
    frequencies_[blocks[0]] = 1;
    float returned = 0;
    for (const BlockId block : blocks) {
      float& frequency = frequencies_[block];
      if (loops_.is_header(block)) frequency *= trips_[loops_.innermost(block)];
      frequency = std::clamp(frequency, rarest, most_frequent);
      u32 edge = graph_.first_edge(block);
      for (const BlockId target : graph_.successors(block)) {
        const float share = frequency * probabilities_[edge++];
        if (target == blocks[0]) {
          returned += share;
        } else if (loops_.position(target) > loops_.position(block) && loops_.contains(region, target)) {
          frequencies_[target] += share;
        }
      }
    }
    return returned;
  }

  const ir::FlowGraph& graph_;
  const Loops& loops_;
  Span<const float> probabilities_;
  IdVec<LoopId, float> trips_;
  Frequencies frequencies_;
};

}  // namespace

Frequencies estimate_frequencies(const ir::FlowGraph& graph, const Loops& loops, Span<const float> probabilities) {
  return Estimator(graph, loops, probabilities).run();
}

Frequencies estimate_frequencies(const ir::FlowGraph& graph, const Loops& loops, const ir::Function& function) {
  Vec<float> probabilities(graph.arena());
  probabilities.reserve(function.edge_pool.size());
  for (const BlockId block : graph.order()) {
    const Span<const ir::Edge> edges = function.edges(block);
    float total = 0;
    for (const ir::Edge& edge : edges) total += static_cast<float>(edge.weight);
    for (const ir::Edge& edge : edges)
      probabilities.push_back(total > 0 ? static_cast<float>(edge.weight) / total
                                        : 1 / static_cast<float>(edges.size()));
  }
  return estimate_frequencies(graph, loops, probabilities);
}

}  // namespace lathe::analysis
