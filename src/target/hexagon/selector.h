// Instruction selection: the context that the rules and the lowering functions share.
//
// An i1 is the lowest bit of a predicate. An i8 or an i16 has undefined bits above it. Selection knows nothing of
// packets or of predicated instructions, which come after allocation.
#pragma once

#include <array>

#include "machine/calls.h"
#include "machine/dispatcher.h"
#include "machine/extensions.h"
#include "target/hexagon/calling_convention.h"
#include "target/hexagon/encoding.h"
#include "target/hexagon/frame.h"

namespace lathe::hexagon {

using ir::Value;
using machine::Opcode;
using machine::Operand;
using machine::VReg;

class Selector final : public machine::Dispatcher<Selector> {
 public:
  Selector(machine::Function& function, Features features) : Dispatcher(function), features_(features) {}

  bool has(Feature feature) const { return features_.has(feature); }
  // The threads of a core see its accesses in order.
  static bool needs_barrier(const ir::Inst&) { return false; }

  machine::RegClass class_of(ir::Type type) const override {
    if (type == ir::types::i1) return pred;
    return type.bits() > 32 ? pair : gpr;
  }
  void jump(ir::BlockId target) override { emit(JUMP, Operand::block(target)); }

  FunctionData& data = *function.arena().make(FunctionData());
  Placement parameters{function.arena()};
  Placement arguments{function.arena()};    // Of the call being built,
  Placement results{function.arena()};      // or of the return.
  Vec<Operand> operands{function.arena()};  // Of the call, return or entry being built.
  ir::SlotId unnamed_registers;             // Where the entry stores what va_start needs.
  const bool must_tail_call = machine::has_required_tail_call(source);
  machine::PhiExtensions phi_extensions{function.arena()};
  // The recipes made lately for globals, so that accesses to one share a register.
  std::array<std::pair<ir::GlobalId, VReg>, 16> recent_globals;

 private:
  void jump_indirect(VReg address) override { emit(JUMPR, address); }
  void jump_if_label(VReg address, u32 label, ir::BlockId target) override;

  Features features_;
};

#include "machine/entry_points.def"

void select_instructions(machine::Function& function, const Features& features);

// selector.cpp

VReg constant(Selector& s, u32 bits);
inline Operand low(VReg both) { return Operand::use(both); }
inline Operand high(VReg both) { return Operand::use(both).at_part(1); }
VReg symbol_register(Selector& s, Operand symbol);
VReg global_offset_table(Selector& s);

// select_memory.cpp

// A register or a stack slot, and an offset. The address itself is `ADDI d, base, offset`.
struct Location {
  Operand base;
  i32 offset = 0;

  std::array<Operand, 2> operands() const { return {base, Operand::immediate(offset)}; }
};

Location location_of(Selector& s, Value pointer);
// The rows that take a Location.
Opcode load_for(u32 size);
Opcode store_for(u32 size);
void select_load(Selector& s, Opcode opcode, Value load);  // Defines the current value.
void select_store(Selector& s, Value store);

// select_compare.cpp

struct Condition {
  VReg predicate;
  bool is_negated = false;
};

Condition condition_of(Selector& s, Value bit);
void branch(Selector& s, Condition condition, ir::BlockId if_true, ir::BlockId if_false);
void define_bit(Selector& s, VReg bit, VReg number);
VReg bit_as_number(Selector& s, Value bit, i32 if_set);
bool select_bit(Selector& s, Value bit);  // False if it is made by no operation on conditions.
void select_choice(Selector& s, Value select);

// select_scalar.cpp

VReg zero_extended(Selector& s, Value value);
VReg sign_extended(Selector& s, Value value);

// lower_call.cpp

// `offset` is from the first stack argument.
Location incoming_location(Selector& s, u32 offset);
// Calls a routine that takes words and gives one.
VReg call_routine(Selector& s, Opcode opcode, Operand callee, std::initializer_list<VReg> arguments);

}  // namespace lathe::hexagon
