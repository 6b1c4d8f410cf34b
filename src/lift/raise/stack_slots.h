// The IR's memory for a function's frame.
//
// Outgoing arguments, variables and incoming arguments each get a slot, so that one can become values though another's
// address gets out. The variables stay together: nothing tells where one ends and the next begins.
#pragma once

#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "lift/raise/routines.h"

namespace lathe::lift::raise {

class StackSlots {
 public:
  using Value = ir::Value;

  StackSlots(ir::Builder& builder, const Routines& routines, const Routine& routine)
      : build_(builder), routines_(routines), routine_(routine), frame_(routine.frame) {}

  void allocate();  // In the entry block.

  // As an i32 in a register, from which the code will get to `reach`.
  Value address(i32 offset, i32 reach);
  std::optional<i32> offset_of(Value address) const;
  Value load(ir::Type type, i32 offset, bool is_restore = false);
  void store(Value value, i32 offset);
  // Gives what the sp then holds.
  Value move_sp(Value old, Value wanted, bool is_direct);

 private:
  struct Area {
    i32 start = 0;
    Value base;
  };

  i32 end_of_outgoing() const;
  Area add_slot(i32 start, i64 end);
  Value pointer(const Area& area, i32 offset) { return build_.offset_pointer(area.base, i64{offset} - area.start); }
  Value pointer(i32 offset);
  ir::Access access(i32 offset, bool may_be_volatile) const;

  ir::Builder& build_;
  const Routines& routines_;
  const Routine& routine_;
  const Frame& frame_;
  Area outgoing_;
  Area variables_;
  Area incoming_;
  bool stays_in_memory_ = false;
  std::unordered_map<u32, i32> offsets_;  // Of the values that `address` has made.
  std::unordered_map<u32, i32> origins_;  // Of the values that were first loaded from a variadic function's arguments.
  std::unordered_set<i32> spilled_;       // Those that the code has stored back.
};

}  // namespace lathe::lift::raise
