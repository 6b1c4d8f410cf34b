// Chooses the size of each branch, and so the position of all code.
//
// The rest of a function is encoded first, end to end. A gap is a place in those bytes where a branch or the padding
// before an aligned block will go.
#pragma once

#include "machine/encoder.h"

namespace lathe::machine {

class Relaxer {
 public:
  // A place in the code, which keeps its meaning while the gaps change.
  struct Place {
    u32 offset;  // In the bytes between the gaps.
    u32 gaps_before;
  };

  explicit Relaxer(const Function& function);

  Place place_at(u32 offset) const { return {offset, gaps_.size()}; }
  void start_block(BlockId block, u32 offset);
  void add_branch(const Inst& branch, BlockId target, u32 offset);

  void relax();

  // These come after `relax`.
  u32 position(Place place) const { return place.offset + growth_[place.gaps_before]; }
  u32 position(BlockId block) const { return position(blocks_[block]); }
  // Calls `visit(branch, place in the code)` for each, in order.
  template <typename Visit>
  void each_branch(Visit visit) const {
    for (u32 i = 0; i < gaps_.size(); ++i)
      if (gaps_[i].branch) visit(*gaps_[i].branch, Slice{gaps_[i].offset + growth_[i], gaps_[i].size});
  }
  // Copies the bytes to `out` with the gaps filled, and moves the fixups along with them.
  void fill(Span<const u8> bytes, Span<Fixup> fixups, Span<u8> out) const;

 private:
  struct Gap {
    const Inst* branch;  // Null for padding.
    BlockId target;      // For padding, the block that follows.
    u32 offset;
    u32 size;
  };

  u32 alignment(const Gap& padding) const { return 1 << function_.blocks[padding.target].align_log2; }
  i64 distance(u32 gap) const { return i64{position(gaps_[gap].target)} - (gaps_[gap].offset + growth_[gap]); }
  void lay_out();
  void lay_out_at_largest();
  bool grow_branches();

  const Function& function_;
  const Encoder& encoder_;
  Vec<Gap> gaps_;
  Vec<u32> growth_;  // The sum of the sizes of the gaps before each.
  IdVec<BlockId, Place> blocks_;
};

}  // namespace lathe::machine
