// The values that are live at the start of each block, with the distance to their next use.
//
// Distances count instructions along the shortest path, on which unlikely edges and loop exits count as long. The
// sets are lists, so their cost follows what is live and not blocks times values.
//
// A live phi is in its own block's set. A recipe is live only around a hot innermost loop that uses it, which is what
// hoists constants out of loops; anywhere else it is run again.
#pragma once

#include "analysis/loops.h"
#include "regalloc/context.h"

namespace lathe::regalloc {

struct LiveValue {
  VReg vreg;
  Distance distance : 31;
  bool is_after_call : 1;  // There is a call on the way to the next use.
};

class Liveness {
 public:
  Liveness(Context& context, const ir::FlowGraph& graph, const analysis::Loops& loops);

  // Also notes in the context where each value is defined. Gives up, and returns false, if the sets would be out of
  // all proportion to the function's size.
  bool compute();

  Span<const LiveValue> live_in(BlockId block) const { return pool_[blocks_[block].live_in]; }
  // The values from outside that the block's own instructions use, its phis among them.
  Span<const LiveValue> used(BlockId block) const { return pool_[blocks_[block].used]; }
  // With distances from the block's start. Valid until the next call.
  Span<const LiveValue> live_out(BlockId block);

 private:
  struct BlockSets {
    Slice used;
    Slice live_in;
    u64 total_distance = 0;
    bool has_call = false;
    bool is_stale = true;
  };

  void find_uses(BlockId block);
  bool update(BlockId block, bool refine_distances);
  void gather(const LiveValue& value);
  void gather_live_out(BlockId block);
  bool keeps_recipes(BlockId block) const;

  Context& context_;
  Function& function_;
  const ir::FlowGraph& graph_;
  const analysis::Loops& loops_;
  IdVec<BlockId, BlockSets> blocks_;
  Vec<LiveValue> pool_;
  // A sparse set, which is emptied by clearing `gathered_` alone.
  Vec<LiveValue> gathered_;
  IdVec<VReg, u32> gathered_at_;
  u64 work_ = 0;
};

}  // namespace lathe::regalloc
