// Finds where variables that are assigned in several places need phis.
//
// They go on the iterated dominance frontier of the assignments (Cytron and others, 1991), where the variable is live.
// Either test is dropped where it would cost too much, which only makes more phis than are needed.
#pragma once

#include "ir/dominators.h"

namespace lathe::opt {

using VariableId = Id<struct VariableTag>;

class PhiPlacement {
 public:
  PhiPlacement(const ir::FlowGraph& graph, const ir::Dominators& dominators);

  VariableId add_variable() { return variables_.add({}); }
  // A variable's accesses in one block are noted together, and in their order.
  void note_write(VariableId variable, ir::BlockId block);
  void note_read(VariableId variable, ir::BlockId block);
  void place();

  template <typename Visit>
  void each_phi(ir::BlockId block, Visit visit) const {
    for (u32 link = blocks_[block].phis; link != end; link = links_[link].next) visit(VariableId(links_[link].item));
  }

 private:
  static constexpr u32 end = ~0U;

  // All lists are chains in `links_`.
  struct Link {
    u32 item;
    u32 next;
  };
  struct Variable {
    u32 writes = end;
    u32 reads = end;  // The blocks that read it before they write it.
  };
  struct Block {
    u32 frontier = end;
    u32 phis = end;
    VariableId writes;  // These three mark the block for the variable that is being placed.
    VariableId is_live;
    VariableId is_reached;
  };

  bool starts_with(u32 list, ir::BlockId block) const { return list != end && links_[list].item == block.index; }
  void prepend(u32& list, u32 item);
  bool find_frontiers();
  bool find_live_blocks(VariableId variable, u32 budget);
  void place_on_frontiers(VariableId variable);
  void place_at_joins(VariableId variable);

  const ir::FlowGraph& graph_;
  const ir::Dominators& dominators_;
  IdVec<VariableId, Variable> variables_;
  IdVec<ir::BlockId, Block> blocks_;
  Vec<Link> links_;
  Vec<ir::BlockId> live_;
  Vec<ir::BlockId> work_;
};

}  // namespace lathe::opt
