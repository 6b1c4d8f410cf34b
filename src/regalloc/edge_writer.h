// Puts moves on the edges that leave a block. This is how phis are eliminated.
//
// A block with one plain jump takes the moves before that jump. Any other edge is split, since moves at the end of
// its source would also run on the way to the other successors.
#pragma once

#include "regalloc/moves.h"

namespace lathe::regalloc {

class EdgeWriter {
 public:
  EdgeWriter(Context& context, Vec<Inst>& out);

  // The output from `start` on is the block's code. Its edges are then given their moves, and `finish_block` follows.
  void start_block(BlockId block, u32 start);
  // `live` are the registers that hold values as the target starts.
  void write(u32 edge_index, Span<Move> moves, RegSet live);
  void finish_block();
  // Makes the output the function's code.
  void finish_function();

 private:
  bool ends_in_plain_jump() const;
  void retarget(BlockId& target) const;

  Function& function_;
  Vec<Inst>& out_;
  MoveWriter moves_;
  Vec<BlockId> order_;
  BlockId block_;
  Vec<BlockId> split_targets_;
  IdVec<BlockId, BlockId> detour_;  // For each of `split_targets_`, the new block that leads to it.
};

// Drops what only the checker still needed: phis, edge arguments, and the instructions that have no code.
// An operand that names a part of a register gets that part as its `reg`.
void leave_ssa(Function& function);

}  // namespace lathe::regalloc
