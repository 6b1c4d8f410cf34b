// Decides which values are in which registers as each block starts. Live ranges are split here: wherever a block
// starts otherwise than a predecessor ended, the edge gets moves.
//
// Where paths join, the hottest one has its way, so the cost falls on the cold ones. At a loop's header the choice is
// made afresh for the whole loop, so that spills and reloads happen outside it (Braun and Hack 2009).
#pragma once

#include "regalloc/survey.h"

namespace lathe::regalloc {

class Boundaries {
 public:
  struct Incoming {
    BlockId from;
    u32 edge;  // Its index among those of `from`.
    float frequency;
  };

  Boundaries(Context& context, const ir::FlowGraph& graph, const analysis::Loops& loops, const Liveness& liveness,
             const Banks& banks, const Survey& survey, Assigner& assigner);

  // Blocks are entered and left in the loops' order, with the assigner run in between.
  void enter(BlockId block);
  void leave(BlockId block);

  Span<const Held> entry(BlockId block) const { return held_[blocks_[block].entry]; }
  Span<const Held> exit(BlockId block) const { return held_[blocks_[block].exit]; }
  Span<const Incoming> incoming(BlockId block) const { return incoming_[blocks_[block].incoming]; }

 private:
  struct BlockState {
    Slice entry;
    Slice exit;
    Slice incoming;
    float hottest_edge = 0;  // Of those whose sources have been allocated.
  };

  // A value that is live as the block starts.
  struct Candidate {
    LiveValue live;
    bool is_phi;
    bool is_dirty = false;
    Reg arrives_in = no_reg;  // On the hottest edge.
    Reg reg = no_reg;
    float in_register = 0;  // The frequency of the edges on which it needs no reload.
    float weight = 0;       // In a loop, the frequency of its uses.
  };

  // What a loop asks of the registers, for each run of its header.
  struct LoopLoad {
    static constexpr u32 most_excess = 64;

    float calls = 0;
    RegSet demanded;
    float crowded[Banks::most][most_excess] = {};  // How often more than n units are lacking.
  };

  void hint_phis(BlockId from, const Edge& edge);
  void inherit(BlockId block, BlockId from);
  float gather_candidates(BlockId block);
  void choose_at_join(float arriving);
  void choose_at_loop(analysis::LoopId loop, float arriving);
  LoopLoad weigh(analysis::LoopId loop);
  void place_in_loop(Span<Candidate*> chosen, RegSet regs, const LoopLoad& load, float arriving);
  bool claim(Candidate& candidate, Reg reg);
  u32 width(const Candidate& candidate) const { return context_.width(candidate.live.vreg); }
  RegSet regs_for(const Candidate& candidate) const {
    return (context_.regs_for(candidate.live.vreg) & free_).whole(width(candidate));
  }

  Context& context_;
  Function& function_;
  const analysis::Loops& loops_;
  const Liveness& liveness_;
  const Banks& banks_;
  const Survey& survey_;
  Assigner& assigner_;
  IdVec<BlockId, BlockState> blocks_;
  Vec<Held> held_;
  Vec<Incoming> incoming_;
  IdVec<analysis::LoopId, RegSet> spoken_for_;

  BlockId block_;
  RegSet free_;
  Vec<Candidate> candidates_;
  Vec<Candidate*> ranked_;
  IdVec<VReg, float> weights_;
};

// Shows what a list of registers holds through ValueInfo::reg, for as long as it lasts.
class HeldView {
 public:
  HeldView(Context& context, Span<const Held> held) : context_(context), held_(held) {
    for (const Held& one : held) {
      context.values[one.vreg].reg = one.reg;
      if (one.is_dirty) dirty_.add(one.reg);
    }
  }
  HeldView(const HeldView&) = delete;
  HeldView& operator=(const HeldView&) = delete;
  ~HeldView() {
    for (const Held& one : held_) context_.values[one.vreg].reg = no_reg;
  }

  Reg reg(VReg vreg) const { return context_.values[vreg].reg; }
  bool is_dirty(VReg vreg) const { return reg(vreg) != no_reg && dirty_.has(reg(vreg)); }

 private:
  Context& context_;
  Span<const Held> held_;
  RegSet dirty_;
};

}  // namespace lathe::regalloc
