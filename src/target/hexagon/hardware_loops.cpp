// LOOP sets a count and an address. The end of a packet that ENDLOOP marks then takes one off the count, and goes to
// that address while any is left.
//
// The address may be any, so it is wherever ENDLOOP has come to lead once edges have been split and blocks laid out.
// Counted loops do not nest, so the way back from an ENDLOOP meets only its own LOOP.

#include <utility>

#include "ir/flow_graph.h"
#include "target/hexagon/finish.h"

namespace lathe::hexagon {
namespace {

using ir::BlockId;
using machine::Function;
using machine::Inst;
using machine::Operand;

bool starts_loop(const Inst& inst) { return inst.opcode == LOOP || inst.opcode == LOOPI; }

// The machine cannot branch when the count is used up: it can only fall through to a jump.
void undo_reversal(Function& function, BlockId block, BlockId next) {
  Span<const Inst> code = function.code(block);
  if (!code.empty() && code.back().opcode == JUMP) {
    next = target_of(function, code.back());
    code = code.first(code.size() - 1);
  }
  if (code.empty() || code.back().opcode != EXITLOOP) return;
  const Inst exit = code.back();
  const u32 start = function.insts.append(code.first(code.size() - 1)).start;
  function.insts.push_back(function.make(ENDLOOP, {Operand::block(next)}, exit.location));
  function.insts.push_back(function.make(JUMP, {Operand::block(target_of(function, exit))}, exit.location));
  function.blocks[block].insts = {start, function.insts.size() - start};
}

void aim_loops(Function& function, Span<const std::pair<BlockId, BlockId>> ends) {
  const ir::FlowGraph graph(function);
  IdVec<BlockId, bool> is_seen(function.arena(), function.block_count());
  Vec<BlockId> pending(function.arena());
  for (const auto& [end, target] : ends) {
    for (pending.push_back(end); !pending.empty();) {
      const BlockId block = pending.pop_back();
      if (std::exchange(is_seen[block], true)) continue;
      Inst* start = nullptr;
      for (Inst& inst : function.code(block)) start = starts_loop(inst) ? &inst : start;
      start ? void(function.operands(*start)[0] = Operand::block(target))
            : void(pending.append(graph.predecessors(block)));
    }
  }
}

}  // namespace

void settle_hardware_loops(Function& function) {
  Vec<std::pair<BlockId, BlockId>> ends(function.arena());
  bool has_loops = false;
  for (u32 i = 0; i < function.order.size(); ++i) {
    const BlockId block = function.order[i];
    undo_reversal(function, block, i + 1 < function.order.size() ? function.order[i + 1] : BlockId());
    for (const Inst& inst : function.code(block)) {
      if (inst.opcode == ENDLOOP) ends.push_back({block, target_of(function, inst)});
      has_loops |= starts_loop(inst);
    }
  }
  if (!has_loops) return;
  aim_loops(function, ends);
  // A test whose outcomes lead to one place has gone.
  for (const BlockId block : function.order)
    for (Inst& inst : function.code(block))
      if (starts_loop(inst) && !target_of(function, inst)) inst = machine::deleted;
}

}  // namespace lathe::hexagon
