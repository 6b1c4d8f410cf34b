// Copies blocks, for the passes that give some edges a copy of their own.
//
// The copies are appended in place, and the pass then retargets edges as it likes. Meanwhile a value that has copies
// is a variable: a use in another block means whichever ran last. `finish` makes that SSA again.
#pragma once

#include "ir/builder.h"

namespace lathe::opt {

// How many instructions a copy of the block's body would add, or more than any budget if it cannot have one.
u32 cost_to_copy(const ir::Function& function, ir::BlockId block);
// Whether a pass may point the block's edges elsewhere.
bool has_plain_edges(const ir::Function& function, ir::BlockId block);
// Puts an empty block on an edge, which is an index into Function::edge_pool.
ir::BlockId split_edge(ir::Function& function, u32 edge);
// Makes the block jump along the edge at that place among its own.
void keep_only_edge(ir::Function& function, ir::BlockId block, u32 place);

class Duplicator {
 public:
  explicit Duplicator(ir::Function& function);

  // The block must be older than the Duplicator. Its copy has the same phis, and edges to the same places.
  ir::BlockId copy(ir::BlockId block);
  // Returns whether anything was copied.
  bool finish();

 private:
  ir::Function& function_;
  ir::Builder build_;
  IdVec<ir::Value, ir::Value> original_of_;  // For each copy, and for each value that has one.
};

}  // namespace lathe::opt
