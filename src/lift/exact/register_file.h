// Which IR value each guest register holds, at one point of a function.
//
// VFP registers overlap, so each unit of 32 bits names a value and a part of it. A read of the size that was written
// costs at most a bitcast, and any other is put together from lanes.
#pragma once

#include "lift/semantics/processor.h"

namespace lathe::lift {

// A register of one size: a core register, a flag, or an S, D or Q register.
struct Piece {
  u32 width() const { return unit_count(type); }
  RegSet units() const { return RegSet::of(reg, width()); }

  Reg reg;
  ir::Type type;
};

// A type for so many units of a register, when nothing suggests another.
ir::Type plain_type(Reg reg, u32 width);

class RegisterFile {
 public:
  void set(Piece piece, ir::Value value);
  // All of the piece's units must be `known`.
  ir::Value get(ir::Builder& build, Piece piece) const;
  // None unless the piece is just one value, of its type.
  ir::Value find(const ir::Builder& build, Piece piece) const;
  // The largest piece that starts at `reg`, lies `within` the set, and comes from one value.
  Piece piece_at(const ir::Builder& build, Reg reg, RegSet within) const;

  void forget(RegSet registers) {
    known -= registers;
    dirty -= registers;
  }

  RegSet known;
  RegSet dirty;  // Those of `known` whose homes are out of date.

 private:
  static constexpr u32 size = arm::d31 + arm::double_width;

  bool is_from_one_value(Reg reg, u32 width) const;

  ir::Value values_[size];
  u8 parts_[size] = {};
};

}  // namespace lathe::lift
