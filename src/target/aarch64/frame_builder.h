// Copies a function's code into its final form. The work is in frame_lowering.cpp, frame_prologue.cpp and
// frame_pseudos.cpp.
#pragma once

#include "machine/frame_writer.h"
#include "target/aarch64/encoding.h"
#include "target/aarch64/frame_plan.h"

namespace lathe::aarch64 {

class FrameBuilder : public machine::PlainFrameWriter<FrameBuilder> {
 public:
  explicit FrameBuilder(machine::Function& function);

  void run();

 private:
  friend PlainFrameWriter;

  // A register and any offset from it.
  struct Location {
    Reg base;
    i64 offset;
  };

  static Address at(Reg base, i64 offset = 0, Address::Mode mode = Address::offset) {
    return aarch64::at(Operand::physical(base), offset, mode);
  }
  // For a branch that is emitted next, in a run of single instructions: the distance to the one at `position`.
  i32 distance_to(u32 position) const { return (static_cast<i32>(position) - static_cast<i32>(out_.size())) * 4; }
  void load_immediate(Reg reg, u64 number);
  void add_offset(Reg to, Location from);  // A very far offset goes through x16.
  Address reach(Location location, u32 size);
  Location locate(const Operand& base, i64 offset) const;

  // Ordinary instructions.
  void lower_generic(const Inst& inst);
  void copy(const Inst& inst);

  // The prologue and epilogues.
  void describe_frame(bool is_present);
  void describe_saves(bool are_saved);
  void transfer_saves(bool restores);
  void emit_prologue();
  void allocate_locals();
  void lower_stack_to(Reg bottom);
  void emit_epilogue();

  // Pseudo-instructions. Their operands are copied first, since emitting may move the pool.
  void expand(const Inst& inst);
  void expand_table_branch(Reg index, Operand table);
  void compact_tables();
  void expand_tls_offset(Operand variable);
  void expand_alloca(Reg result, Reg size, i32 align_log2);
  void expand_copy(Reg to, Reg from, i32 size);
  void expand_update(const Operand* operands);
  void expand_exchange(const Operand* operands);
  void expand_exchange_pair(const Operand* operands);

  const FrameLayout layout_;
  bool remembers_frame_ = false;  // Those steps have put the description of the whole frame aside.
  Vec<u32> table_branches_;       // The position of each.
};

}  // namespace lathe::aarch64
