// Instruction selection: the context that the rules and the lowering functions share.
//
// An i1 is a whole word that is 0 or 1. An i8 or an i16 has undefined bits above it.
#pragma once

#include <array>

#include "machine/calls.h"
#include "machine/dispatcher.h"
#include "machine/extensions.h"
#include "target/lm32/features.h"
#include "target/lm32/frame.h"
#include "target/lm32/opcodes.h"

namespace lathe::lm32 {

using ir::Value;
using machine::Opcode;
using machine::Operand;
using machine::VReg;

inline constexpr Operand zero_register = Operand::physical(zero);

// A register or a stack slot, and an offset. The address itself is `ADDI d, base, offset`.
struct Address {
  Operand base;
  i32 offset = 0;

  std::array<Operand, 2> operands() const { return {base, Operand::immediate(offset)}; }
};

// Where an argument starts: in registers, on the stack, or in the first and then on the second.
struct ArgumentPlace {
  machine::Reg reg;
  u32 register_words;
  u32 offset;  // From the first stack argument.
};

struct Arguments {
  Vec<ArgumentPlace> places;
  u32 registers = 0;  // How many are used or skipped.
  u32 stack_size = 0;
};

class Selector final : public machine::Dispatcher<Selector> {
 public:
  Selector(machine::Function& function, Features features) : Dispatcher(function), features_(features) {}

  bool has(Feature feature) const { return features_.has(feature); }
  // There is one processor, and it keeps its accesses in order.
  static bool needs_barrier(const ir::Inst&) { return false; }

  machine::RegClass class_of(ir::Type) const override { return gpr; }
  void jump(ir::BlockId target) override { emit(BI, Operand::block(target)); }

  FrameRequest& request = *function.arena().make(FrameRequest());
  Arguments parameters{Vec<ArgumentPlace>(function.arena())};
  Arguments arguments{Vec<ArgumentPlace>(function.arena())};  // Of the call being built.
  Vec<Operand> operands{function.arena()};                    // Of the call, return or entry being built.
  const bool must_tail_call = machine::has_required_tail_call(source);
  machine::PhiExtensions phi_extensions{function.arena()};
  // The recipes made lately for globals, so that accesses to one share a register.
  std::array<std::pair<ir::GlobalId, VReg>, 16> recent_globals;

 private:
  void jump_indirect(VReg address) override { emit(B, address); }
  void jump_if_label(VReg address, u32 label, ir::BlockId target) override {
    emit(BE, address, recipe(gpr, ADDRESS, Operand::of(machine::OperandKind::label, label), 0), Operand::block(target));
  }

  Features features_;
};

#include "machine/entry_points.def"

void select_instructions(machine::Function& function, const Features& features);

// selector.cpp

VReg constant(Selector& s, u32 bits);
Operand or_zero(Selector& s, Value value);  // The value's register, or r0 if it is zero.
Address address(Selector& s, Value pointer);
void branch_if(Selector& s, Value condition, ir::BlockId if_true, ir::BlockId if_false);

// select_integer.cpp

VReg zero_extended(Selector& s, Value value);
VReg sign_extended(Selector& s, Value value);
VReg shifted_left(Selector& s, VReg value, u32 count);

// calls.cpp

// Calls a routine that takes words and gives one.
VReg call_routine(Selector& s, std::string_view name, std::initializer_list<VReg> arguments);
// `offset` is from the first stack argument. What the prologue saves is just below that.
Address incoming_address(Selector& s, i32 offset);

}  // namespace lathe::lm32
