#include "target/hexagon/effects.h"

#include <utility>

#include "ir/flow_graph.h"

namespace lathe::hexagon {
namespace {

using ir::BlockId;
using machine::Function;
using machine::Inst;
using machine::InstInfo;
using machine::MemoryEffect;
using machine::Opcode;
using machine::Operand;
using machine::RegSet;

// As liveness sees it: with what a callee or a caller reads, and without writes that may not happen.
Traffic whole_traffic(const Function& function, const Inst& inst) {
  if (inst.opcode < machine::generic::first_target) return {};
  const InstInfo& info = function.info(inst);
  const Function::Operands operands = function.operands(inst);
  Traffic traffic = traffic_of(inst.opcode, operands.data());
  if (info.has(InstInfo::variadic)) {
    for (const Operand& operand : operands.subspan(info.operands.size()))
      if (operand.is_register()) (operand.is_def() ? traffic.writes : traffic.reads) |= function.units(operand);
    traffic.writes |= function.clobbers(inst);
    if (info.has(InstInfo::returns)) traffic.reads |= callee_saved_registers;
  }
  if (encodings[inst.opcode].is_guarded()) traffic.writes = {};
  return traffic;
}

MemoryEffect memory_effect(Opcode opcode, const Operand* operands, RegSet writes) {
  // Whatever may give up some of the stack must wait for every access to it. What it gains is reached only through sp.
  if (writes.has(sp)) {
    const bool grows = opcode == ALLOCFRAME || (opcode == ADDI && operands[1].reg == sp && operands[2].number() < 0);
    return {.stores = !grows, .space = MemoryEffect::Space::all};
  }
  const InstInfo& info = instruction_table[opcode];
  MemoryEffect effect{.loads = info.has(InstInfo::loads), .stores = info.has(InstInfo::stores)};
  if (!effect.loads && !effect.stores) return effect;

  const Encoding& encoding = encodings[opcode];
  const Operand& last = operands[(encoding.is_guarded() ? encoding.guard : info.operands.size()) - 1];
  const u8 marks = last.is_register() ? u8{ordered} : last.detail;
  effect.is_ordered = marks & ordered;
  if (marks & apart) effect.space = MemoryEffect::Space::compiler;
  if (encoding.has_base_and_offset) {
    effect.base = operands[1].reg;
    effect.offset = operands[2].number();
    effect.size = 1 << encoding.size_log2;
  }
  return effect;
}

}  // namespace

Traffic traffic_of(Opcode opcode, const Operand* operands) {
  const InstInfo& info = instruction_table[opcode];
  Traffic traffic{encodings[opcode].implied_reads, info.clobbers};
  for (const Operand& row : info.operands) {
    if (row.is_vreg()) (row.is_def() ? traffic.writes : traffic.reads) |= units_of(row, *operands);
    ++operands;
  }
  return traffic;
}

machine::Effects effects_of(Opcode opcode, const Operand* operands) {
  const InstInfo& info = instruction_table[opcode];
  const Encoding& encoding = encodings[opcode];
  const auto [reads, writes] = traffic_of(opcode, operands);
  machine::Effects effects{reads, writes, memory_effect(opcode, operands, writes)};
  if (encoding.is_guarded()) {
    effects.guard = operands[encoding.guard].reg;
    effects.guard_value = !(operands[encoding.guard + 1].number() & negated);
  }
  effects.is_exit = info.has(InstInfo::terminator | InstInfo::call);
  // Floating point would leave its mark in the status register.
  effects.is_speculable = !effects.is_exit && !encoding.is_floating && !encoding.is_alone &&
                          !info.has(InstInfo::loads | InstInfo::stores | InstInfo::side_effects);
  return effects;
}

bool falls_through(const Function& function, BlockId block) {
  const Span<const Inst> code = function.code(block);
  return code.empty() || !function.info(code.back()).has(InstInfo::barrier);
}

// A block is visited again only when a successor has gained a register, so at most once for each.
Liveness::Liveness(const Function& function)
    : function_(function), at_start_(function.arena(), function.block_count()) {
  const ir::FlowGraph graph(function);
  IdVec<BlockId, RegSet> killed(function.arena(), function.block_count());
  IdVec<BlockId, bool> is_pending(function.arena(), function.block_count(), true);
  Vec<BlockId> pending(function.arena());
  pending.append(graph.order());
  for (const BlockId block : pending) {
    at_start_[block] = function.frame.reserved;
    for (const Inst& inst : function.code(block)) {
      const auto [reads, writes] = whole_traffic(function, inst);
      at_start_[block] |= reads - killed[block];
      killed[block] |= writes;
    }
  }
  while (!pending.empty()) {
    const BlockId block = pending.pop_back();
    is_pending[block] = false;
    for (const BlockId before : graph.predecessors(block)) {
      const RegSet live = at_start_[before] | (at_start_[block] - killed[before]);
      if (std::exchange(at_start_[before], live) != live && !std::exchange(is_pending[before], true))
        pending.push_back(before);
    }
  }

  for (const BlockId block : graph.order()) {
    if (function.blocks[block].is_landing_pad) at_landing_pads_ |= at_start_[block];
    if (function.code(block).empty() || function.code(block).back().opcode != JUMPR) continue;
    for (const BlockId successor : graph.successors(block)) at_indirect_jumps_ |= at_start_[successor];
  }
}

RegSet Liveness::at_end(BlockId block, BlockId next) const {
  const RegSet live = next && falls_through(function_, block) ? at_start_[next] : function_.frame.reserved;
  return function_.blocks[block].unwinds_to ? live | at_landing_pads_ : live;
}

RegSet Liveness::at_exit(const Inst& inst) const {
  if (const BlockId target = target_of(function_, inst)) return at_start_[target];
  return function_.frame.reserved | (inst.opcode == JUMPR ? at_indirect_jumps_ : whole_traffic(function_, inst).reads);
}

RegSet Liveness::before(const Inst& inst, RegSet after) const {
  const auto [reads, writes] = whole_traffic(function_, inst);
  const RegSet live = (after - writes) | reads | function_.frame.reserved;
  return function_.info(inst).has(InstInfo::terminator) ? live | at_exit(inst) : live;
}

}  // namespace lathe::hexagon
