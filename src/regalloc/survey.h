// One backward walk that gathers what the global allocator's choices rest on: next uses, hints, affinities, the calls
// that each value crosses, and how far each block is from fitting in the registers.
#pragma once

#include "regalloc/assigner.h"
#include "regalloc/liveness.h"

namespace lathe::regalloc {

// Classes that share registers make up a bank.
class Banks {
 public:
  static constexpr u32 most = 4;

  explicit Banks(const Context& context);

  u32 count() const { return count_; }
  u32 of(VReg vreg) const { return of_class_[function_.vregs[vreg].reg_class]; }
  RegSet regs(u32 bank) const { return regs_[bank]; }

 private:
  const Function& function_;
  u8 of_class_[Context::max_classes] = {};
  RegSet regs_[most];
  u32 count_ = 0;
};

class Survey {
 public:
  struct BlockFacts {
    Slice demands;
    RegSet demanded;  // By instructions other than calls.
    bool has_call = false;
    // The most units that a bank lacks at one point, at a call or elsewhere.
    u8 excess[Banks::most] = {};
  };

  Survey(Context& context, const Banks& banks, Liveness& liveness, Span<const BlockId> order);

  const BlockFacts& operator[](BlockId block) const { return blocks_[block]; }
  Span<const Demand> demands(BlockId block) const { return demands_[blocks_[block].demands]; }

  // By any instruction other than a call.
  RegSet demanded() const { return demanded_; }

 private:
  // A value during the walk.
  struct Range {
    Distance next_use = never;
    u32 calls_at_end = 0;          // `calls_` as it was at the value's last use.
    float hint_frequency = 0;      // Of the use that gave its hint.
    u32 demands_at_hint = 0;       // The count in `times_demanded_` of the register that it is hinted.
    float affinity_frequency = 0;  // Of the edge or instruction that gave it its affinity.
  };

  void walk(BlockId block, Liveness& liveness);
  void visit(const Inst& inst, Distance position, BlockFacts& facts);
  void note_affinities(const Inst& inst);
  void note_affinity(VReg from, VReg to, float frequency);
  void note_pressure(BlockFacts& facts, const u32* capacity) const;
  void begin_range(VReg vreg, Distance next_use);
  void end_range(VReg vreg);

  Context& context_;
  Function& function_;
  const Banks& banks_;
  IdVec<BlockId, BlockFacts> blocks_;
  Vec<Demand> demands_;
  IdVec<VReg, Range> ranges_;
  Vec<VReg> recipes_;  // Those that the block uses.
  BlockId block_;
  float frequency_ = 1;
  u32 calls_ = 0;
  RegSet demanded_;
  u32 times_demanded_[RegSet::capacity] = {};
  u32 live_[Banks::most] = {};
  u32 registers_[Banks::most] = {};
  u32 callee_saved_[Banks::most] = {};
};

}  // namespace lathe::regalloc
