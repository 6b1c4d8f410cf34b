#include "machine/block_chain.h"

#include <algorithm>

namespace lathe::machine {

BlockId target_of(const Function& function, const Inst& inst) {
  const Function::Operands operands = function.operands(inst);
  return !operands.empty() && operands[0].kind == OperandKind::block ? BlockId(operands[0].value) : BlockId();
}

IdVec<BlockId, u32> count_ways_in(const Function& function, bool (*falls_through)(const Function&, BlockId)) {
  IdVec<BlockId, u32> ways(function.arena(), function.block_count());
  BlockId previous;
  for (const BlockId block : function.order) {
    ways[block] += !previous || function.blocks[block].is_landing_pad ? 2 : falls_through(function, previous);
    for (const Inst& inst : function.code(block))
      if (const BlockId target = target_of(function, inst)) ++ways[target];
    previous = block;
  }
  for (const Span<BlockId> table : function.jump_tables)
    for (const BlockId target : table) ways[target] += 2;
  for (const ir::Label& label : function.labels)
    if (label.block) ways[label.block] += 2;
  return ways;
}

BlockChain::BlockChain(Function& function) : function_(function), links_(function.arena(), function.block_count()) {
  for (u32 i = 1; i < function.order.size(); ++i) {
    links_[function.order[i]].previous = function.order[i - 1];
    links_[function.order[i - 1]].next = function.order[i];
  }
}

void BlockChain::remove(BlockId block) {
  Link& link = links_[block];
  link.is_removed = true;
  links_[link.previous].next = link.next;
  if (link.next) links_[link.next].previous = link.previous;
}

void BlockChain::commit() {
  const auto removed = std::ranges::remove_if(function_.order, [&](BlockId block) { return is_removed(block); });
  function_.order.truncate(function_.order.size() - removed.size());
}

}  // namespace lathe::machine
