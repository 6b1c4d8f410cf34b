// Instruction selection for PPC64: the context that its rules and lowering functions share, and their entry points.
//
// An integer narrower than 64 bits has undefined bits above it. An i1 lives in a bit of the condition register. An f32
// lives in a floating-point register in double format. The "flags" are cr0 and the carry.
#pragma once

#include <array>
#include <optional>

#include "machine/dispatcher.h"
#include "machine/extensions.h"
#include "target/ppc64/opcodes.h"
#include "target/ppc64/registers.h"
#include "target/ppc64/subtarget.h"

namespace lathe::ppc64 {

using ir::Value;
using machine::Operand;
using machine::VReg;

struct CallState;  // What the lowering of the entry, calls and returns keeps for one function.

// Holds when a bit of the condition register, be it one of cr0's or an i1's, has the value `is_set`.
struct Condition {
  Operand bit;
  bool is_set = true;

  Condition operator!() const { return {bit, !is_set}; }
};

// A D-form address. The base is a register or a slot; the displacement is an immediate or a symbol with its modifier.
// The address of a slot itself is `ADDI d, slot, immediate`. Frame lowering deals with a slot that is out of reach.
struct Address {
  Operand base;
  Operand displacement = Operand::immediate(0);

  std::array<Operand, 2> operands() const { return {base, displacement}; }
};

// An X-form address: two registers. The first is `Operand::physical(r0)`, which reads as zero, if one is enough.
struct IndexedAddress {
  Operand base;
  Operand index;

  std::array<Operand, 2> operands() const { return {base, index}; }
};

class Selector final : public machine::Dispatcher<Selector> {
 public:
  Selector(machine::Function& function, const Subtarget& subtarget);

  bool has(Feature feature) const { return subtarget.has(feature); }
  bool is_big_endian() const { return subtarget.is_big_endian; }
  Abi abi() const { return subtarget.abi; }

  machine::RegClass class_of(ir::Type type) const override;
  void jump(ir::BlockId target) override;
  void jump_if(Condition condition, ir::BlockId target);
  // 16 aligned bytes, through which one IR instruction's code may move a value between register files.
  Operand scratch_slot();
  // Notes that one instruction has computed a constant from recipes, so that it can move out of loops.
  VReg hoistable(VReg constant) { return constants.push_back(constant), constant; }

  const Subtarget subtarget;
  CallState* call_state = nullptr;
  Vec<VReg> constants{function.arena()};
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

  ir::SlotId scratch_slot_;
};

#include "machine/entry_points.def"

void select_instructions(machine::Function& function, const Subtarget& subtarget);
using InstructionSelector = machine::SelectWith<Subtarget, select_instructions>;

// Addresses: select_address.cpp. All may emit code, which leaves the flags alone.

// `pointer + offset`, with a displacement that is a multiple of `multiple`: 4 for LD, STD and LWA.
Address address(Selector& s, Value pointer, i32 offset = 0, u32 multiple = 1);
IndexedAddress indexed_address(Selector& s, Value pointer);
// The address of a pool constant, jump table, label, global or library symbol, by way of the TOC.
VReg symbol_register(Selector& s, Operand symbol);
VReg pool_register(Selector& s, Span<const u8> bytes, u32 alignment);
// These two take any scalar type. An integer is loaded with zeros above it.
void emit_load(Selector& s, ir::Type type, VReg result, Address from);
void emit_store(Selector& s, ir::Type type, VReg value, Address to);

// Operands: select_operand.cpp.

std::optional<i32> imm(const Selector& s, Value value);  // An integer constant that fits in 16 bits, sign-extended.
VReg constant(Selector& s, u64 bits);                    // In a general register.
// Any integer or pointer, an i1 included, in a general register and extended to 64 bits. May write the flags.
// Arguments and results of calls that are marked `signext` or `zeroext` are taken to be so extended already.
VReg zero_extended(Selector& s, Value value);
VReg sign_extended(Selector& s, Value value);
// Defines an i1's register as the lowest bit of a general register. Writes the flags.
void define_low_bit(Selector& s, VReg result, VReg number);

// Moves between register files: select_float.cpp. `type` is f32 or f64; an f32's bits are the low word.

VReg float_to_bits(Selector& s, ir::Type type, VReg number);
VReg bits_to_float(Selector& s, ir::Type type, VReg bits);

// fp128: select_quad.cpp.

// The symbol by which libgcc knows a routine that the legaliser named.
Operand library_routine(const Selector& s, const ir::Signature& signature, Operand routine);
VReg materialize_quad(Selector& s, Value leaf);

// Comparisons: select_compare.cpp.

// Gives a condition that holds when the i1 is true. It may be in cr0, so emit its reader next.
Condition set_flags(Selector& s, Value condition);
void branch_if(Selector& s, Value condition, ir::BlockId if_true, ir::BlockId if_false);

}  // namespace lathe::ppc64
