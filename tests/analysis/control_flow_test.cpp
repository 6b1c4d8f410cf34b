// Dominators, loops and frequencies, against their definitions on random graphs.

#include <gtest/gtest.h>

#include <random>

#include "analysis/frequencies.h"

namespace lathe::analysis {
namespace {

using ir::BlockId;

struct Graph {
  struct Edge {
    BlockId target;
  };

  Arena& arena() const { return storage; }
  u32 block_count() const { return successors.size(); }
  static BlockId entry() { return BlockId(0); }
  Span<const Edge> edges(BlockId block) const { return successors[block.index]; }

  std::vector<std::vector<Edge>> successors;
  mutable Arena storage;
};

void randomize(Graph& graph, u32 seed) {
  std::mt19937 random(seed);
  graph.successors.resize(2 + random() % 14);
  for (auto& edges : graph.successors)
    for (u32 n = 1 + random() % 2; n > 0; --n) edges.push_back({BlockId(1 + random() % (graph.block_count() - 1))});
}

bool reaches(const Graph& graph, BlockId from, BlockId to, BlockId avoided) {
  std::vector<bool> seen(graph.block_count());
  for (std::vector<BlockId> work{from}; !work.empty();) {
    const BlockId block = work.back();
    work.pop_back();
    if (block == avoided || seen[block.index]) continue;
    seen[block.index] = true;
    for (const Graph::Edge& edge : graph.edges(block)) work.push_back(edge.target);
  }
  return seen[to.index];
}

TEST(Dominators, ADominatorIsOnEveryPathFromTheEntry) {
  for (u32 seed = 0; seed < 500; ++seed) {
    Graph graph;
    randomize(graph, seed);
    const ir::FlowGraph flow(graph);
    const ir::Dominators dominators(flow);
    for (const BlockId a : flow.order())
      for (const BlockId b : flow.order())
        ASSERT_EQ(dominators.dominates(a, b), !reaches(graph, Graph::entry(), b, a)) << "seed " << seed;
  }
}

TEST(Loops, ALoopIsWhatReachesALatchWithoutPassingTheHeader) {
  for (u32 seed = 0; seed < 500; ++seed) {
    Graph graph;
    randomize(graph, seed);
    const ir::FlowGraph flow(graph);
    const ir::Dominators dominators(flow);
    const Loops loops(flow);
    for (const BlockId header : flow.order()) {
      std::vector<BlockId> latches;
      for (const BlockId from : flow.predecessors(header))
        if (dominators.dominates(header, from)) latches.push_back(from);
      ASSERT_EQ(loops.is_header(header), !latches.empty()) << "seed " << seed;
      if (latches.empty()) continue;
      for (const BlockId block : flow.order()) {
        const bool is_inside = block == header || std::ranges::any_of(latches, [&](BlockId latch) {
                                 return reaches(graph, block, latch, header);
                               });
        ASSERT_EQ(loops.contains(loops.innermost(header), block), is_inside) << "seed " << seed;
      }
    }
  }
}

TEST(Frequencies, NestedLoopsMultiplyAndTheExitRunsOnce) {
  Graph graph;
  auto to = [](u32 block) { return Graph::Edge{BlockId(block)}; };
  graph.successors = {{to(1)}, {to(2)}, {to(2), to(3)}, {to(1), to(4)}, {}};
  const ir::FlowGraph flow(graph);
  const float probabilities[] = {1, 1, 0.9F, 0.1F, 0.75F, 0.25F};
  const Frequencies frequencies = estimate_frequencies(flow, Loops(flow), probabilities);
  EXPECT_NEAR(frequencies[BlockId(1)], 4, 0.01);
  EXPECT_NEAR(frequencies[BlockId(2)], 40, 0.01);
  EXPECT_NEAR(frequencies[BlockId(4)], 1, 0.01);
}

}  // namespace
}  // namespace lathe::analysis
