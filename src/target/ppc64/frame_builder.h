// Copies a function's code into its final form. The work is in frame_lowering.cpp, frame_prologue.cpp and
// frame_pseudos.cpp.
#pragma once

#include "machine/frame_writer.h"
#include "target/ppc64/frame_plan.h"
#include "target/ppc64/opcodes.h"

namespace lathe::ppc64 {

class FrameBuilder : public machine::PlainFrameWriter<FrameBuilder> {
 public:
  FrameBuilder(machine::Function& function, Abi abi);

  void run();

 private:
  friend PlainFrameWriter;

  // A register and any offset from it.
  struct Location {
    Reg base;
    i64 offset;
  };

  // Output.

  // For a branch that is emitted next, in a run of single instructions: the distance to the one at `position`.
  i32 distance_to(u32 position) const { return (static_cast<i32>(position) - static_cast<i32>(out_.size())) * 4; }
  void load_immediate(Reg reg, i64 number);
  // ADDI, or a load or store of `reg`. A far offset goes through r0.
  void access(Opcode opcode, Reg reg, Location location);
  void load(Reg reg, Location from);
  void store(Reg reg, Location to);
  Location slot_location(ir::SlotId slot, i64 offset = 0) const;
  Location spill_location(const Operand& spilled) const { return slot_location(function_.vregs[spilled.vreg()].slot); }

  // Ordinary instructions.

  void lower_generic(const Inst& inst);
  void move(Reg to, Reg from);
  void spill_bit(Reg bit, Location to);
  void copy(const Inst& inst);

  // The prologue and epilogues.

  IdVec<BlockId, machine::FrameState> place_frame();
  Location frame_top(i64 offset = 0) const;
  void describe_frame(bool is_present);
  void describe_saves(machine::RegSet regs, bool are_saved);
  void describe_link(bool is_saved);
  void emit_prologue();
  void allocate();
  void grow_stack(Reg distance);
  void emit_epilogue();

  // Pseudo-instructions. Their operands are copied first, since emitting may move the pool.

  void expand(const Inst& inst);
  void expand_call(Span<const Operand> operands);
  void call_through_r12(bool has_static_chain);
  void expand_cell_load(Reg result, Operand symbol, i32 offset);
  void expand_tls_call(Operand variable);
  void expand_copy(Reg counter, Reg to, Reg from, i32 size);
  void expand_alloca(Reg result, Reg size, i32 align_log2);
  void expand_setjmp();
  void expand_longjmp();
  void expand_atomic(Opcode opcode, Span<const Operand> operands);

  const Abi abi_;
  const FrameLayout layout_;
  Vec<Operand> operands_;
};

}  // namespace lathe::ppc64
