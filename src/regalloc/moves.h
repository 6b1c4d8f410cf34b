// Writes the instructions that carry values between registers and slots.
#pragma once

#include "regalloc/context.h"

namespace lathe::regalloc {

// Without a register: the value's slot, or its recipe.
struct Place {
  VReg vreg;
  Reg reg = no_reg;

  bool is_register() const { return reg != no_reg; }
};

struct Move {
  Place to;
  Place from;
};

class MoveWriter {
 public:
  MoveWriter(Context& context, Vec<Inst>& out);

  // At least one side is a register.
  void write(Place to, Place from);
  // Makes all the moves as if at once, so that `a, b = b, a` is a swap. No two have the same destination.
  // `live` are the registers whose contents matter afterwards; others may be used as scratch.
  void write_parallel(Span<Move> moves, RegSet live);

  ir::LocationId location;

 private:
  static constexpr u32 nowhere = ~0U;

  // What the pending moves do with a register's unit or a slot.
  struct Traffic {
    u32 readers = 0;
    u32 writer = nowhere;
  };

  u32 width(VReg vreg) const { return context_.has_wide_classes ? function_.width(vreg) : 1; }
  u32 number(Place place) const;
  Span<Traffic> traffic(Place place);
  bool is_read(Place place);
  bool is_written(Place place);
  void set_writer(Place place, u32 writer);
  void stop_reading(Place place, Span<const Move> moves);
  void write_through_scratch(Place to, Place from);
  void write_ready(Span<Move> moves);
  void set_aside(Move& move, Span<const Move> moves);
  Reg find_scratch(VReg vreg) const;
  VReg temporary(machine::RegClass reg_class, Vec<VReg>& pool);
  machine::RegClass largest_class_with(Reg reg, u32 width);

  Context& context_;
  Function& function_;
  Vec<Inst>& out_;
  RegSet busy_;
  Vec<Traffic> traffic_;  // Registers first, and then slots.
  Vec<u32> ready_;
  Vec<u32> last_;
  Vec<VReg> cycle_temporaries_;
  Vec<VReg> borrow_temporaries_;
  u32 classes_in_use_ = 0;
};

}  // namespace lathe::regalloc
