// Instruction selection for ARM: the context that its rules and lowering functions share, and their entry points.
//
// An i8 or an i16 has undefined bits above it, and an i1 is a whole word that is 0 or 1. One opcode serves A32 and
// Thumb-2, so selection asks for the mode only where their ranges or forms differ.
#pragma once

#include <array>
#include <optional>

#include "machine/dispatcher.h"
#include "machine/extensions.h"

#include "target/arm/opcodes.h"
#include "target/arm/operands.h"
#include "target/arm/registers.h"
#include "target/arm/subtarget.h"

namespace lathe::arm {

using ir::Value;
using machine::Operand;
using machine::VReg;

struct CallState;  // What the lowering of the entry, calls and returns keeps for one function.

// A register, a slot or the stack pointer, and an immediate. Frame lowering deals with an offset from either of the
// last two that is out of an instruction's reach. The address itself is `ADDri d, base, offset`.
struct Address {
  Operand base;
  i32 offset = 0;

  std::array<Operand, 2> operands() const { return {base, Operand::immediate(offset)}; }
};

class Selector final : public machine::Dispatcher<Selector> {
 public:
  Selector(machine::Function& function, const Subtarget& subtarget);

  bool has(Feature feature) const { return subtarget.has(feature); }
  bool is_thumb() const { return subtarget.is_thumb(); }

  machine::RegClass class_of(ir::Type type) const override;
  void jump(ir::BlockId target) override;
  void jump_if(Condition condition, ir::BlockId target);

  const Subtarget subtarget;
  CallState* call_state = nullptr;
  machine::PhiExtensions phi_extensions{function.arena()};
  // The recipes made lately for globals, so that neighbouring accesses share a register.
  struct KnownSymbol {
    Operand symbol;
    VReg vreg;
  };
  std::array<KnownSymbol, 32> known_symbols;

 private:
  void jump_indirect(VReg address) override;
  void jump_if_label(VReg address, u32 label, ir::BlockId target) override;
};

#include "machine/entry_points.def"

void select_instructions(machine::Function& function, const Subtarget& subtarget);
using InstructionSelector = machine::SelectWith<Subtarget, select_instructions>;

// Addresses: select_address.cpp. All may emit code, which leaves the flags alone.

// `pointer + offset`, within the reach of `opcode`: a load or store with an immediate offset, such as VLDRD.
Address address(Selector& s, machine::Opcode opcode, Value pointer, i32 offset = 0);
// The address of a pool constant, label, global or library symbol.
VReg symbol_register(Selector& s, Operand symbol);
// These two take any legal type. An integer is loaded with zeros above it. Any other must be aligned to a word.
void emit_load(Selector& s, ir::Type type, VReg result, Address from);
void emit_store(Selector& s, ir::Type type, VReg value, Address to);

// Operands: select_operand.cpp.

VReg constant(Selector& s, u32 bits);  // In a core register.
VReg add_constant(Selector& s, VReg base, u32 number);
// Any integer or pointer, extended to 32 bits.
VReg zero_extended(Selector& s, Value value);
VReg sign_extended(Selector& s, Value value);

// Moves between the register banks: select_float.cpp. `type` is a float or a vector, of one, two or four words.

void move_to_core(Selector& s, VReg value, Span<VReg> words);
void move_from_core(Selector& s, VReg result, Span<const VReg> words);

// Comparisons: select_compare.cpp.

// Gives a condition that holds when the i1 is true. Emit its reader next.
Condition set_flags(Selector& s, Value condition);
// Selects a `select` of any legal type that has a scalar condition.
void select_choice(Selector& s, Value select);

// core_intrinsics.cpp. False for an intrinsic that it does not know.
bool select_core_intrinsic(Selector& s, Value call);

}  // namespace lathe::arm
