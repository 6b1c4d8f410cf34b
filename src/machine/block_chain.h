// Laid-out blocks, for a finisher that moves the code of one into another. By then the edges may be stale, so the flow
// of control is read from the code.
#pragma once

#include "machine/function.h"

namespace lathe::machine {

// The block that an instruction's first operand names, or none.
BlockId target_of(const Function& function, const Inst& inst);

// Never too few. The entry, landing pads and targets of indirect jumps count for more than one.
IdVec<BlockId, u32> count_ways_in(const Function& function, bool (*falls_through)(const Function&, BlockId));

// The function's order as a list, from which any block but the first can be taken.
class BlockChain {
 public:
  explicit BlockChain(Function& function);

  BlockId next(BlockId block) const { return links_[block].next; }  // None after the last.
  bool is_removed(BlockId block) const { return links_[block].is_removed; }
  void remove(BlockId block);
  // Takes the removed blocks out of the function's order.
  void commit();

 private:
  struct Link {
    BlockId previous;
    BlockId next;
    bool is_removed = false;
  };

  Function& function_;
  IdVec<BlockId, Link> links_;
};

}  // namespace lathe::machine
