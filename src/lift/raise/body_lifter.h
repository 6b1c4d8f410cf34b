// Lifts one function with the prototypes that have been found: registers are values, the stack is slots, and memory is
// the host's.
#pragma once

#include <vector>

#include "lift/exact/function_lifter.h"
#include "lift/raise/addresses.h"
#include "lift/raise/stack_slots.h"

namespace lathe::lift::raise {

inline constexpr std::string_view unknown_instruction = "arm.unknown";

class BodyLifter final : public FunctionLifter {
 public:
  BodyLifter(ir::Builder& builder, Routines& routines, const Routine& routine, Globals& globals);

  Value read(Reg reg, ir::Type type) override;
  void write(Reg reg, Value value) override;
  using FunctionLifter::read;

  Obstacle obstacle;
  std::vector<bool> is_guessed;  // For each of Tables::calls: no prototype fixes its types.

 private:
  using Type = ir::Type;
  using Values = ir::Builder::Values;

  const Frame::AtStep& facts() const { return routine_.frame.steps[step() - flow.steps.data()]; }

  // body_calls.cpp
  Transfer transfer(const Node& node) const override;
  void enter(RegSet live) override;
  void make_call(const Node& node, Value target, RegSet needed) override;
  void leave(const Node& node, Value target, RegSet needed) override;
  void system_call(u32 immediate) override { call_number_ = immediate; }
  Value named_call(std::string_view name, Type result, Values arguments) override;
  Value take(const Place& place, RegSet wanted, const Node& node);
  void put(const Place& place, Value value, RegSet wanted);
  Value callee_of(const Node& node, Value target);
  Value call_function(const Node& node, Value target, const Prototype& prototype);
  void receive(Value call, const Prototype& prototype, RegSet wanted);
  void make_system_call(const Node& node);
  Value add_call(ir::Op op, const ir::Call& details, Values operands, bool has_guessed_types = false);
  ir::Signature signature_for(Type result, Values arguments);

  // body_lifter.cpp
  Value load_home(Piece piece) override;
  Value code_address(u32 address) override;
  Value as_relocated(Value value);
  Value load(Type type, Value address) override;
  void store(Value value, Value address) override;
  Value load_exclusive(Type type, Value address) override;
  Value store_exclusive(Value value, Value address) override;
  void clear_exclusive() override {}
  void barrier() override;
  Value read_float_control() override;
  void write_float_control(Value bits) override;
  Value thread_pointer() override;
  void trap(Trap reason) override;
  void miss_table() override;
  ir::Access access_to(Type type, Value address) const;
  Value monitor();
  Value as_pointer(Value address) { return build.cast(ir::Op::bitcast, pointer_type, address); }
  Value as_word(Value value) { return build.cast(ir::Op::bitcast, ir::types::i32, value); }

  Routines& routines_;
  const Routine& routine_;
  Globals& globals_;
  AddressFolder folder_;
  StackSlots slots_;
  Value monitor_;
  u32 call_number_ = 0;
};

}  // namespace lathe::lift::raise
