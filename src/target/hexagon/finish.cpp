// The order of the work on allocated code, and its smaller steps.
//
// Needs: a lowered frame, and the edges. Leaves: packets, as packet.h describes them, and no edges.

#include "target/hexagon/finish.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "machine/asm_statement.h"

namespace lathe::hexagon {
namespace {

using ir::BlockId;
using machine::Function;
using machine::Inst;
using machine::Operand;

void hint_branches(Function& function) {
  for (const BlockId block : function.order)
    for (const Inst& inst : function.code(block))
      if (inst.opcode == JUMP_IF)
        for (const machine::Edge& edge : function.edges(block))
          if (edge.target == target_of(function, inst) && edge.probability > 0.5F)
            function.operands(inst)[2].value |= likely;
}

// Lets an access at `pointer + 0` do the work of a later `pointer = add(pointer, step)`.
bool try_stepping(Function& function, Inst& access, const Operand& pointer, i32 step) {
  const machine::Opcode opcode = stepping_form(access.opcode);
  if (opcode == access.opcode) return false;
  const Function::Operands given = function.operands(access);
  if (given[1].reg != pointer.reg || given[2].number() != 0) return false;
  if (units_of(function.info(access).operands[0], given[0]).has(pointer.reg)) return false;
  const bool is_load = function.info(access).has(machine::InstInfo::loads);
  const Operand operands[] = {is_load ? given[0] : pointer, is_load ? pointer : given[0], pointer,
                              Operand::immediate(step, given[2].detail)};
  if (word_count(opcode, operands) == 0) return false;
  access = function.make(opcode, operands, access.location);
  return true;
}

void step_pointers(Function& function, Span<Inst> code) {
  constexpr u32 reach = 24;
  for (u32 at = 1; at < code.size(); ++at) {
    if (code[at].opcode != ADDI) continue;
    const Function::Operands sum = function.operands(code[at]);
    const machine::Reg pointer = sum[0].reg;
    if (pointer != sum[1].reg || pointer == sp) continue;
    for (u32 back = 1; back <= std::min(at, reach); ++back) {
      Inst& inst = code[at - back];
      if (inst.opcode < machine::generic::first_target) continue;
      if (inst.opcode == INLINEASM) break;
      const machine::Effects effects = effects_of(inst.opcode, function.operands(inst).data());
      if (!effects.is_exit && !(effects.reads | effects.writes).has(pointer)) continue;
      if (try_stepping(function, inst, Operand::physical(pointer), sum[2].number())) code[at] = machine::deleted;
      break;
    }
  }
}

// Packets hardly change the number of words, so distances can be bounded before there are any. Then the packetiser
// knows which branches need room for an extender, and nothing has to be relaxed.
class ReachMeasurer {
 public:
  explicit ReachMeasurer(Function& function) : function_(function), bounds_(function.arena(), function.block_count()) {}

  void run() {
    if (lay_out() >= conditional_reach) {
      may_extend_jumps_ = true;
      lay_out();
    }
    for (const BlockId block : function_.order) mark_branches(block);
  }

 private:
  static constexpr u64 loop_reach = 1 << 8;
  static constexpr u64 new_value_reach = 1 << 10;
  static constexpr u64 conditional_reach = 1 << 16;
  static constexpr u64 jump_reach = 1 << 23;
  static constexpr u64 largest_packet = 16;

  u64 largest_size(const Inst& inst) const {
    switch (inst.opcode) {
      case INLINEASM: return machine::estimate_asm_size(function_, inst, jump_reach);
      case JUMP:
      case JUMP_IF: return may_extend_jumps_ ? 2 * word_size : word_size;
      case LOOP:
      case LOOPI:
      case ENDLOOP: return 2 * word_size;
      default:
        if (inst.opcode < machine::generic::first_target) return 0;
        const bool may_split = inst.opcode >= MUX && inst.opcode <= MUX_II;
        return (word_count(inst.opcode, function_.operands(inst).data()) + may_split) * u64{word_size};
    }
  }

  u64 lay_out() {
    u64 position = 0;
    for (const BlockId block : function_.order) {
      bounds_[block].first = position;
      for (const Inst& inst : function_.code(block)) position += largest_size(inst);
      bounds_[block].second = position;
    }
    return position;
  }

  // Whatever is later in its block may be moved above a branch, and a LOOP itself may move to the block's start.
  void mark_branches(BlockId block) {
    const auto [start, end] = bounds_[block];
    u64 position = start;
    for (const Inst& inst : function_.code(block)) {
      if (const BlockId target = inst.opcode == ENDLOOP ? BlockId() : target_of(function_, inst)) {
        const bool is_jump = inst.opcode == JUMP || inst.opcode == JUMP_IF;
        const u64 goal = bounds_[target].first;
        const u64 distance = goal <= position ? end - goal : goal - (is_jump ? position : start) + largest_packet;
        const u64 reach = inst.opcode == JUMP ? jump_reach : inst.opcode == JUMP_IF ? conditional_reach : loop_reach;
        const bool is_in_reach = distance < reach || (is_jump && !may_extend_jumps_);
        function_.operands(inst)[0].detail = !is_in_reach ? is_far : distance < new_value_reach ? is_near : 0;
      }
      position += largest_size(inst);
    }
  }

  Function& function_;
  IdVec<BlockId, std::pair<u64, u64>> bounds_;  // No less than where each starts and ends.
  bool may_extend_jumps_ = false;
};

}  // namespace

void Finisher::finish(Function& function) const {
  std::optional<Liveness> liveness;
  if (function.options.optimize) {
    hint_branches(function);
    predicate_short_blocks(function, liveness.emplace(function));
    return_early(function);
    join_blocks(function);
    for (const BlockId block : function.order) step_pointers(function, function.code(block));
    rename_registers(function, *liveness);
  }
  for (const BlockId block : function.order) function.blocks[block].edges = {};
  ReachMeasurer(function).run();
  packetize(function, features_, liveness ? &*liveness : nullptr);
}

}  // namespace lathe::hexagon
