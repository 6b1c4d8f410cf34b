// Copies a function's code into its final form. The work is in frame_lowering.cpp, frame_prologue.cpp and
// frame_pseudos.cpp.
#pragma once

#include "machine/frame_writer.h"
#include "target/arm/frame_plan.h"
#include "target/arm/reach.h"

namespace lathe::arm {

class FrameBuilder : machine::FrameWriter {
 public:
  FrameBuilder(machine::Function& function, const Subtarget& subtarget);

  void run();

 private:
  // A register and any offset from it.
  struct Location {
    Reg base;
    i32 offset;
  };

  // Ordinary instructions. None of these writes the flags.

  void lower_block(BlockId block, machine::FrameState state);
  void lower_generic(const Inst& inst);
  void move(Reg to, Reg from, u32 width = 1);
  void add(Reg to, Reg from, i32 number);
  // A load or store of `value`, or a prefetch if that is none.
  void access(Opcode opcode, Operand value, Location location, u8 mark = 0);
  void access_far(Opcode opcode, Operand value, Location location);
  Reg find_dead_register(Reg other_than) const;
  Location location_of(const Operand& base, i32 offset = 0) const;
  void copy(const Inst& inst);

  // The prologue and epilogues.

  IdVec<BlockId, machine::FrameState> place_frame();
  void describe_frame(bool is_present);
  void describe_saves(u32 core_mask, bool are_saved);
  void describe_doubles(bool are_saved);
  void move_depth(i32 distance);
  void push(u32 mask);
  void pop(u32 mask);
  void emit_prologue();
  // Emits the return or tail call too.
  void emit_epilogue(const Inst& exit);

  // Pseudo-instructions. Their operands are copied first, since emitting may move the pool.

  void expand(const Inst& inst);
  void expand_alloca(Reg result, Reg size, i32 align_log2);
  void expand_setjmp();
  void expand_longjmp();
  void expand_update(Span<const Operand> operands);
  void expand_exchange(Span<const Operand> operands);
  void expand_pair_exchange(Span<const Operand> operands);
  void predicate_last(Condition condition) { out_.back() = predicated(function_, out_.back(), condition); }

  const bool is_thumb_;
  const FrameLayout layout_;
  Vec<Operand> operands_;
  Span<const Inst> rest_;  // What follows the current instruction in its block.
  // As the unwind steps so far have it.
  i32 depth_ = 0;  // How far sp is below the canonical frame address.
  bool is_described_by_sp_ = true;
};

}  // namespace lathe::arm
