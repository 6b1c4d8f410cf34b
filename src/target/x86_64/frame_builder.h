// Copies a function's code into its final form. The work is in frame_lowering.cpp, frame_prologue.cpp and
// frame_pseudos.cpp.
#pragma once

#include "machine/frame_writer.h"
#include "target/x86_64/address.h"
#include "target/x86_64/frame_plan.h"
#include "target/x86_64/moves.h"

namespace lathe::x86_64 {

class FrameBuilder : machine::FrameWriter {
 public:
  FrameBuilder(machine::Function& function, Features features);

  void run();

 private:
  // Output.

  BlockId new_block() { return function_.blocks.add({.frequency = function_.blocks[block_].frequency}); }
  // Ends the current block, which leads to `successors`, and goes on in `next`.
  void continue_in(BlockId next, std::initializer_list<BlockId> successors);
  void close_block();
  // May emit code that leaves the flags alone.
  Address offset_from(Reg base, i64 offset);
  Address slot_address(ir::SlotId slot, i64 offset = 0);
  Address spill_address(const Operand& spilled) { return slot_address(function_.vregs[spilled.vreg()].slot); }
  Moves moves_of(const Operand& operand) const {
    return moves_for(function_.vregs[operand.vreg()].reg_class, features_);
  }

  // Ordinary instructions.

  void lower_block(BlockId block, machine::FrameState state);
  void lower_generic(const Inst& inst);
  void lower_special(const Inst& inst, Span<const Inst> following);
  void copy(const Inst& inst);
  void resolve_slot(u32 position);
  void copy_with_spilled(const Inst& inst, u32 index);
  void untie(const Inst& inst, Span<const Inst> following);
  void clear_upper_lanes_for(const Inst& inst);

  // The prologue and epilogues.

  bool has_frame() const { return layout_.pushes_end + layout_.allocation > word_size; }
  bool may_shrink_wrap() const;
  void enter_block(machine::FrameState state);
  void describe_frame(bool is_present);
  void emit_prologue();
  void push(Reg reg);
  void note_depth(i64 depth);
  void allocate();
  bool needs_probes(u64 size) const;
  void allocate_with_probes(u64 size);
  void probe_down_to(Reg target);
  void move_vectors(bool saves);
  void emit_exit(const Inst& inst);
  void emit_epilogue(i32 shift);
  void add_to_stack_pointer(i64 bytes);
  bool probes() const { return function_.source.attributes().has(ir::attribute::probe_stack); }

  // Pseudo-instructions.

  void expand(const Inst& inst);
  void expand_call(const Inst& inst);
  void expand_tls_call(Operand variable);
  void expand_alloca(Reg result, Reg size, i32 alignment);
  void expand_setjmp(Reg buffer);
  void expand_longjmp(Reg buffer);

  const Features features_;
  const FrameNeeds& needs_;
  const bool needs_vzeroupper_;
  const FrameLayout layout_;
  Vec<BlockId> order_;
  Vec<Operand> operands_;
  BlockId block_;
  u32 block_start_ = 0;
  bool is_in_frame_ = false;  // What the unwind steps so far say.
  bool is_last_block_ = false;
  i64 depth_ = 0;  // In a prologue or epilogue: how far %rsp is below the canonical frame address.
  bool cfa_is_from_stack_pointer_ = true;
  bool upper_lanes_are_dirty_ = false;
};

}  // namespace lathe::x86_64
