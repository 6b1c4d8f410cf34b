// Finds the blocks that can run before the prologue.
//
// They are the blocks that the entry reaches without passing one that needs the frame. The set then shrinks until no
// block is entered both with a frame and without, so a prologue is always at the start of a block, and never in a loop.
// A short block that only returns is exempt: it is usually shared by every path, so the early exits get a copy.
#include "machine/shrink_wrap.h"

#include <algorithm>
#include <utility>

#include "ir/dominators.h"

namespace lathe::machine {
namespace {

constexpr u32 max_prologues = 2;
constexpr u32 max_copied_instructions = 4;

class ShrinkWrapper {
 public:
  ShrinkWrapper(Function& function, RegSet saved)
      : function_(function), frame_registers_(saved | function.frame.reserved) {}

  IdVec<BlockId, FrameState> run() {
    if (function_.order.size() < 3 || needs_frame(function_.entry())) return std::move(states_);
    states_.resize(function_.block_count(), FrameState::present);
    if (!find_frameless_blocks() || !place_prologues()) states_.clear();
    return std::move(states_);
  }

 private:
  bool is_absent(BlockId block) const { return states_[block] == FrameState::absent; }
  bool returns(BlockId block) const {
    return !function_.code(block).empty() && function_.info(function_.code(block).back()).has(InstInfo::returns);
  }
  bool is_short_exit(BlockId block) const {
    return returns(block) && function_.code(block).size() <= max_copied_instructions;
  }

  bool needs_frame(BlockId block) const {
    return std::ranges::any_of(function_.code(block), [&](const Inst& inst) {
      const InstInfo& info = function_.info(inst);
      if ((info.has(InstInfo::pseudo) && !info.has(InstInfo::frameless)) || info.has(InstInfo::indirect_jump) ||
          (info.has(InstInfo::call) && !info.has(InstInfo::returns)))
        return true;
      return !(info.clobbers & frame_registers_).empty() ||
             std::ranges::any_of(function_.operands(inst), [&](const Operand& operand) {
               return operand.is_register() ? frame_registers_.has(operand.reg)
                                            : operand.kind == OperandKind::slot || operand.kind == OperandKind::spilled;
             });
    });
  }

  // Returns whether any of them leaves the function.
  bool find_frameless_blocks() {
    IdVec<BlockId, bool> is_seen(function_.arena(), function_.block_count());
    frameless_.push_back(function_.entry());
    for (u32 i = 0; i < frameless_.size(); ++i) {
      states_[frameless_[i]] = FrameState::absent;
      for (const Edge& edge : function_.edges(frameless_[i]))
        if (!std::exchange(is_seen[edge.target], true) && !needs_frame(edge.target)) frameless_.push_back(edge.target);
    }
    return std::ranges::any_of(frameless_, [&](BlockId block) { return returns(block); });
  }

  // Gives the frame to each block that one with a frame leads to, and to all of that block's predecessors.
  void spread_frame(const ir::FlowGraph& graph) {
    Vec<BlockId> pending(function_.arena());
    for (const BlockId block : function_.order)
      if (!is_absent(block)) pending.push_back(block);
    auto give_frame = [&](BlockId block) {
      if (std::exchange(states_[block], FrameState::present) == FrameState::absent) pending.push_back(block);
    };
    IdVec<BlockId, bool> is_done(function_.arena(), function_.block_count());
    while (!pending.empty()) {
      for (const Edge& edge : function_.edges(pending.pop_back())) {
        if ((is_absent(edge.target) && is_short_exit(edge.target)) || std::exchange(is_done[edge.target], true))
          continue;
        give_frame(edge.target);
        for (const BlockId predecessor : graph.predecessors(edge.target)) give_frame(predecessor);
      }
    }
  }

  // Returns whether that is worth it.
  bool place_prologues() {
    const ir::FlowGraph graph(function_);
    spread_frame(graph);
    if (!is_absent(function_.entry())) return false;

    u32 prologues = 0;
    bool leaves_early = false;
    for (const BlockId block : frameless_) {
      if (!is_absent(block)) continue;
      for (const Edge& edge : function_.edges(block)) {
        leaves_early |= is_absent(edge.target) && returns(edge.target);
        if (states_[edge.target] != FrameState::present) continue;
        states_[edge.target] = FrameState::built;
        ++prologues;
      }
    }
    if (!leaves_early || prologues > max_prologues) return false;

    for (const BlockId block : frameless_)
      if (is_absent(block) && is_short_exit(block)) separate_exit(block, graph.predecessors(block));
    if (!copies_.empty()) place_copies();
    return true;
  }

  // If some of an exit's predecessors have a frame, they keep it and the others get a copy.
  void separate_exit(BlockId exit, Span<const BlockId> predecessors) {
    const u32 early = std::ranges::count_if(predecessors, [&](BlockId block) { return is_absent(block); });
    if (early == predecessors.size()) return;
    states_[exit] = FrameState::present;
    if (early == 0) return;

    const Slice code{function_.insts.size(), function_.blocks[exit].insts.count};
    for (const Inst& inst : function_.code(exit)) function_.insts.push_back(function_.clone(inst));
    const BlockId copy = function_.blocks.add({.insts = code, .frequency = function_.blocks[exit].frequency});
    states_.add(FrameState::absent);
    Copy placed{copy, function_.order.back()};
    for (const BlockId block : predecessors) {
      if (!is_absent(block)) continue;
      if (next_in_order(block) == exit) placed.after = block;  // It may fall through.
      redirect(block, exit, copy);
    }
    copies_.push_back(placed);
  }

  BlockId next_in_order(BlockId block) {
    if (next_.empty()) {
      next_.resize(function_.block_count());
      for (u32 i = 1; i < function_.order.size(); ++i) next_[function_.order[i - 1]] = function_.order[i];
    }
    return next_[block];
  }

  void redirect(BlockId block, BlockId from, BlockId to) {
    std::ranges::find(function_.edges(block), from, &Edge::target)->target = to;
    for (const Inst& inst : function_.code(block))
      for (Operand& operand : function_.operands(inst))
        if (operand.kind == OperandKind::block && operand.value == from.index) operand.value = to.index;
  }

  void place_copies() {
    IdVec<BlockId, BlockId> follower(function_.arena(), function_.block_count());
    for (const Copy& copy : copies_) follower[copy.block] = std::exchange(follower[copy.after], copy.block);
    Vec<BlockId> order(function_.arena());
    for (const BlockId first : function_.order)
      for (BlockId block = first; block; block = follower[block]) order.push_back(block);
    function_.order = std::move(order);
  }

  struct Copy {
    BlockId block;
    BlockId after;
  };

  Function& function_;
  const RegSet frame_registers_;
  IdVec<BlockId, FrameState> states_{function_.arena()};
  Vec<BlockId> frameless_{function_.arena()};
  IdVec<BlockId, BlockId> next_{function_.arena()};
  Vec<Copy> copies_{function_.arena()};
};

}  // namespace

IdVec<BlockId, FrameState> shrink_wrap(Function& function, RegSet saved) {
  return ShrinkWrapper(function, saved).run();
}

}  // namespace lathe::machine
