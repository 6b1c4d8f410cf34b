#include "ir/dominators.h"

namespace lathe::ir {
namespace {

// A block in depth-first pre-order. All links are pre-order numbers.
struct Vertex {
  BlockId block;
  u32 dominator;  // At first, the parent in the search tree.
  u32 ancestor;   // The same, but shortened by path compression.
  u32 semi;
  u32 least_semi;  // On the path up to, but not including, `ancestor`.
};

Vec<Vertex> search(const FlowGraph& graph, IdVec<BlockId, u32>& numbers) {
  struct Visit {
    BlockId block;
    u32 parent;
  };
  Vec<Vertex> vertices(graph.arena());
  vertices.reserve(graph.order().size());
  Vec<Visit> stack(graph.arena());
  stack.push_back({graph.order()[0], 0});
  while (!stack.empty()) {
    const auto [block, parent] = stack.pop_back();
    if (numbers[block] != ~0U) continue;
    const u32 number = numbers[block] = vertices.size();
    vertices.push_back({block, parent, parent, number, number});
    for (const BlockId next : graph.successors(block))
      if (numbers[next] == ~0U) stack.push_back({next, number});
  }
  return vertices;
}

// The least semidominator on the way up from `start` through the vertices after `current`.
u32 least_semi(Vec<Vertex>& vertices, u32 start, u32 current, Vec<u32>& path) {
  for (u32 at = start; vertices[at].ancestor > current; at = vertices[at].ancestor) path.push_back(at);
  while (!path.empty()) {
    Vertex& vertex = vertices[path.pop_back()];
    const Vertex& above = vertices[vertex.ancestor];
    vertex.least_semi = std::min(vertex.least_semi, above.least_semi);
    vertex.ancestor = above.ancestor;
  }
  return vertices[start].least_semi;
}

}  // namespace

Dominators::Dominators(const FlowGraph& graph) : nodes_(graph.arena(), graph.block_count()) {
  if (graph.order().size() == 1) return;
  find_parents(graph);
  number(graph);
}

void Dominators::find_parents(const FlowGraph& graph) {
  IdVec<BlockId, u32> numbers(graph.arena(), graph.block_count(), ~0U);
  Vec<Vertex> vertices = search(graph, numbers);
  Vec<u32> path(graph.arena());
  for (u32 current = vertices.size() - 1; current > 0; --current) {
    u32 semi = current;
    for (const BlockId from : graph.predecessors(vertices[current].block))
      semi =
          std::min(semi, numbers[from] <= current ? numbers[from] : least_semi(vertices, numbers[from], current, path));
    vertices[current].semi = vertices[current].least_semi = semi;
  }
  for (u32 current = 1; current < vertices.size(); ++current) {
    Vertex& vertex = vertices[current];
    while (vertex.dominator > vertex.semi) vertex.dominator = vertices[vertex.dominator].dominator;
    nodes_[vertex.block].parent = vertices[vertex.dominator].block;
  }
}

void Dominators::number(const FlowGraph& graph) {
  const Span<const BlockId> order = graph.order();
  // Children come after their parent in `order`. Each first notes its offset within the parent's subtree.
  for (u32 i = order.size() - 1; i > 0; --i) {
    Node& node = nodes_[order[i]];
    node.enter = nodes_[node.parent].size;
    nodes_[node.parent].size += node.size;
  }
  for (const BlockId block : order.subspan(1)) {
    Node& node = nodes_[block];
    node.enter += nodes_[node.parent].enter;
    node.depth = nodes_[node.parent].depth + 1;
  }
}

}  // namespace lathe::ir
