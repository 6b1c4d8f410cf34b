// Cuts what an entry reaches into the blocks of a function.
#pragma once

#include <vector>

#include "lift/image/code_graph.h"

namespace lathe::lift {

class FunctionBuilder {
 public:
  FunctionBuilder(CodeGraph& graph, CodeMap& map);

  // Adds its blocks to the map. An edge that leaves the function gets only its address.
  // Code that too many functions share is made a function itself, so the graph may gain routines.
  IdRange<BlockId> build(RoutineId routine);

 private:
  struct Run {
    SiteId first;
    SiteId last;
    bool has_next;
  };

  void collect(SiteId entry);
  bool has_next(const Site& site) const;
  bool leaves(SiteId site) const;
  void reach(SiteId site);
  Span<const CodeAddress> targets_of(const Site& site) const;
  SiteId pad_of(const Site& site) const;
  Edge edge_to(SiteId site, CodeAddress address) const;
  Edge edge_to(CodeAddress address) const { return edge_to(graph_.site_at(address), address); }
  Block make_block(const Run& run);
  void prove_tables(IdRange<BlockId> blocks);
  void prove_table(Block& block, const Dispatch& dispatch, const Block* predecessor) const;

  CodeGraph& graph_;
  CodeMap& map_;
  CodeAddress entry_ = 0;
  std::vector<Run> runs_;
  std::vector<SiteId> work_;
  std::vector<BlockId> block_of_;  // For each site, while its function is built.
  std::vector<u8> copies_;         // For each site, the number of functions in which it starts a block.
};

}  // namespace lathe::lift
