// Makes longer stretches of code for the packetiser.
//
// Where a conditional branch is the only way into a short block, the block takes the branch's place: one side of it,
// which leads to the other or ends in a jump or a return, or both sides, if they meet again. An instruction takes the
// branch's guard, or else runs in any case, if nothing on the other path needs the register that it writes.
//
// A block that is entered only by falling into it is then joined to the one before, and a jump to a return becomes one.

#include "target/hexagon/finish.h"

namespace lathe::hexagon {
namespace {

using ir::BlockId;
using machine::Function;
using machine::Inst;
using machine::InstInfo;
using machine::Operand;
using machine::RegSet;

// For a side that runs often, for one that seldom does, and for the two of a diamond together.
constexpr u32 most_if_likely = 6;
constexpr u32 most_if_unlikely = 3;
constexpr u32 most_in_diamond = 8;

bool only_returns(const Function& function, BlockId block) {
  const Span<const Inst> code = function.code(block);
  return code.size() == 1 && (code[0].opcode == RET || code[0].opcode == DEALLOC_RETURN);
}

class IfConverter {
 public:
  IfConverter(Function& function, const Liveness& liveness) : function_(function), liveness_(liveness) {}

  void run() {
    for (const BlockId block : function_.order)
      if (!chain_.is_removed(block)) convert(block);
    chain_.commit();
  }

 private:
  // Where one outcome of a branch leads.
  struct Side {
    BlockId block;
    machine::Reg guard;
    i32 flags;
    u32 size = most_in_diamond + 1;  // Without a last jump. Too large if it cannot be moved.
    BlockId exit;                    // None if it returns.
    RegSet unguarded;                // What it would write on the other path too.
  };

  Side examine(BlockId block, BlockId from, machine::Reg guard, i32 flags) const {
    const Side refused{block, guard, flags};
    if (ways_in_[block] != 1 || block == from) return refused;
    Side side{block, guard, flags, 0, chain_.next(block)};
    for (const Inst& inst : function_.code(block)) {
      if (inst.opcode == JUMP) {
        side.exit = target_of(function_, inst);
        continue;
      }
      // Unwind steps go by the order of the code.
      if (++side.size > most_if_likely || inst.opcode == machine::generic::unwind || inst.opcode == INLINEASM)
        return refused;
      if (function_.info(inst).has(InstInfo::returns)) side.exit = {};
      if (predicated_form(inst.opcode) != inst.opcode) continue;
      const machine::Effects effects = effects_of(inst.opcode, function_.operands(inst).data());
      if (!effects.is_speculable || effects.writes.has(guard)) return refused;
      side.unguarded |= effects.writes;
    }
    return side.exit || !falls_through(function_, block) ? side : refused;
  }

  bool is_harmless(const Side& side, BlockId other_path) const {
    return (side.unguarded & liveness_.at_start(other_path)).empty();
  }

  bool is_worth_it(const Side& side, const Side& other, BlockId from) const {
    const bool is_likely = function_.blocks[side.block].frequency * 4 >= function_.blocks[from].frequency;
    if (side.size > (is_likely ? most_if_likely : most_if_unlikely) || !is_harmless(side, other.block)) return false;
    // The way to the other side must not come to need a jump, unless the side's own goes.
    const bool needs_jump = chain_.next(from) == side.block && chain_.next(side.block) != other.block;
    if (side.exit == other.block) return true;
    return !needs_jump && (!side.exit || side.exit != chain_.next(side.block));
  }

  void convert(BlockId block) {
    Span<const Inst> code = function_.code(block);
    const bool has_jump = !code.empty() && code.back().opcode == JUMP;
    const BlockId otherwise = has_jump ? target_of(function_, code.back()) : chain_.next(block);
    code = code.first(code.size() - has_jump);
    if (code.empty() || code.back().opcode != JUMP_IF || !otherwise) return;
    const Inst branch = code.back();
    const machine::Reg guard = function_.operands(branch)[1].reg;
    const i32 flags = function_.operands(branch)[2].number();
    const Side taken = examine(target_of(function_, branch), block, guard, flags);
    const Side fallen = examine(otherwise, block, guard, flags ^ (negated | likely));

    const bool is_diamond = taken.exit && taken.exit == fallen.exit && taken.size + fallen.size <= most_in_diamond &&
                            is_harmless(fallen, taken.block) && is_harmless(taken, taken.exit);
    const bool moves_fallen = is_diamond || is_worth_it(fallen, taken, block);
    if (!moves_fallen && !is_worth_it(taken, fallen, block)) return;
    const BlockId after = is_diamond ? taken.exit : moves_fallen ? taken.block : fallen.block;

    const u32 start = function_.insts.append(code.first(code.size() - 1)).start;
    if (moves_fallen) absorb(fallen, after, branch.location);
    if (is_diamond || !moves_fallen) absorb(taken, after, branch.location);
    if (chain_.next(block) != after)
      function_.insts.push_back(function_.make(JUMP, {Operand::block(after)}, branch.location));
    function_.blocks[block].insts = {start, function_.insts.size() - start};
  }

  Inst guarded(const Inst& inst, const Side& side) {
    if (predicated_form(inst.opcode) == inst.opcode) return inst;
    Vec<Operand>& pool = function_.operand_pool;
    const Function::Operands operands = function_.operands(inst);
    const u32 count = function_.info(inst).operands.size();
    const u32 start = pool.append(operands.first(count)).start;
    pool.append({Operand::physical(side.guard), Operand::immediate(side.flags)});
    pool.append(operands.subspan(count));
    return {predicated_form(inst.opcode), static_cast<u16>(pool.size() - start), start, inst.location};
  }

  // Appends a side's code to the function's, and takes its block out of the order.
  void absorb(const Side& side, BlockId after, ir::LocationId location) {
    for (const Inst& inst : function_.code(side.block))
      if (inst.opcode != JUMP) function_.insts.push_back(guarded(inst, side));
    if (side.exit && side.exit != after)
      function_.insts.push_back(guarded(function_.make(JUMP, {Operand::block(side.exit)}, location), side));
    chain_.remove(side.block);
  }

  Function& function_;
  const Liveness& liveness_;
  const IdVec<BlockId, u32> ways_in_ = count_ways_in(function_, falls_through);
  machine::BlockChain chain_{function_};
};

}  // namespace

void return_early(Function& function) {
  for (const BlockId block : function.order) {
    const Span<Inst> code = function.code(block);
    if (code.empty() || code.back().opcode != JUMP) continue;
    const BlockId target = target_of(function, code.back());
    if (only_returns(function, target)) code.back() = function.clone(function.code(target)[0]);
  }
}

void predicate_short_blocks(Function& function, const Liveness& liveness) { IfConverter(function, liveness).run(); }

void join_blocks(Function& function) {
  const IdVec<BlockId, u32> ways_in = count_ways_in(function, falls_through);
  Vec<Inst> code(function.arena());
  code.reserve(function.insts.size());
  u32 kept = 0;
  bool is_open = false;
  for (const BlockId id : function.order) {
    if (ways_in[id] == 0 && only_returns(function, id)) continue;
    // A call that unwinds must stay the last of its block.
    const bool unwinds = bool{function.blocks[id].unwinds_to};
    const bool is_joined = is_open && ways_in[id] == 1 && !unwinds;
    is_open = falls_through(function, id) && !unwinds;
    const Slice added = code.append(function.code(id));
    if (is_joined) {
      function.blocks[function.order[kept - 1]].insts.count += added.count;
    } else {
      function.blocks[id].insts = added;
      function.order[kept++] = id;
    }
  }
  function.order.truncate(kept);
  function.insts = std::move(code);
}

}  // namespace lathe::hexagon
