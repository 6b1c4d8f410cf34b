// Instruction selection for AArch64: the context that its rules and lowering functions share.
//
// An integer narrower than 64 bits, an i1 included, has undefined bits above it, except where `significant_bits` says
// otherwise. Only comparisons write the flags, so any operand may be prepared between one and its reader.
#pragma once

#include "machine/dispatcher.h"
#include "support/error.h"
#include "target/aarch64/features.h"
#include "target/aarch64/opcodes.h"
#include "target/aarch64/operands.h"

namespace lathe::aarch64 {

using ir::Value;
using machine::Opcode;
using machine::Operand;
using machine::VReg;

struct CallState;  // What the lowering of the entry, calls and returns keeps for one function.

inline constexpr Operand zero_register = Operand::physical(xzr);

class Selector final : public machine::Dispatcher<Selector> {
 public:
  Selector(machine::Function& function, Features features);

  bool has(Feature feature) const { return features.has(feature); }
  machine::RegClass class_of(ir::Type type) const override;
  void jump(ir::BlockId target) override;

  const Features features;
  CallState* call_state = nullptr;
  IdVec<Value, u8> phi_bits;  // Each phi's `significant_bits`. Worked out when first asked.
  // The recipes made lately for symbols, so that neighbouring accesses share a register.
  struct KnownSymbol {
    Operand symbol;
    VReg address;
    VReg page;
    i32 page_addend = 0;
    ir::BlockId address_block;  // Where each was last used.
    ir::BlockId page_block;
  };
  std::array<KnownSymbol, 32> known_symbols;

 private:
  void jump_indirect(VReg address) override;
  void jump_if_label(VReg address, u32 label, ir::BlockId target) override;
};

#include "machine/entry_points.def"

void select_instructions(machine::Function& function, const Features& features);
using InstructionSelector = machine::SelectWith<Features, select_instructions>;

// Of a row's forms for 32 and for 64 bits, the one for a type.
inline Opcode sized(Opcode for_word, ir::Type type) { return type.bits() == 64 ? x_form(for_word) : for_word; }

// Whether the current sum may take a product without rounding it.
inline bool may_fuse(const Selector& s, Value product) {
  return s[product].flags() & s[s.current()].flags() & ir::flag::allow_contraction;
}

// Addresses: select_address.cpp.

Address address(Selector& s, Value pointer, u32 size, i32 offset = 0);
// Of a pool constant, label, global or library symbol.
VReg symbol_register(Selector& s, Operand symbol);
VReg add_constant(Selector& s, Operand base, i64 number);
// For any legal type. An integer is loaded with zeros above it.
Opcode load_opcode(ir::Type type);
Opcode store_opcode(ir::Type type);
// These two do the access of an IR instruction. The first may be one that the current instruction absorbs.
void emit_load(Selector& s, Opcode opcode, VReg result, Value load);
void emit_store(Selector& s, Opcode opcode, Operand value, Value store);
Opcode signed_load_opcode(ir::Type from, ir::Type to);

// Operands: select_operand.cpp.

std::optional<i64> number(const Selector& s, Value value);  // An integer constant, sign-extended.
VReg constant(Selector& s, u64 bits);
Operand or_zero(Selector& s, Value value);  // For an operand in which the zero register may stand.
// How many low bits of an integer's register may be ones.
u32 significant_bits(Selector& s, Value value);
// An integer of up to 32 bits, extended to 32. With zeros it is extended to 64 as well, unless it is an i32.
VReg zero_extended(Selector& s, Value value);
VReg sign_extended(Selector& s, Value value);

// A register that an instruction shifts or extends for nothing.
struct Altered {
  Value value;
  i32 how;
};
std::optional<Altered> shifted(const Selector& s, Value value);
std::optional<Altered> rotated(const Selector& s, Value value);  // Or shifted: for the logical instructions.
std::optional<Altered> extended(Selector& s, Value value);
std::optional<i32> bitmask(const Selector& s, Value value);

// Bit fields: select_field.cpp. Each selects the current instruction, if that has the right shape.

bool select_field(Selector& s);
bool select_insertion(Selector& s);

// Comparisons: select_compare.cpp.

// Gives a condition that holds when the i1 is true. Emit its reader next.
Condition set_flags(Selector& s, Value condition);
Condition compare_integers(Selector& s, ir::Predicate predicate, Value a, Value b);
// Whether the value is an i1 that is best computed in the flags.
bool is_condition(const Selector& s, Value value);
void select_choice(Selector& s, Value select);  // For any type.

// Floats: select_float.cpp.

bool select_integer(Selector& s, Value value);
bool select_float(Selector& s, Value value);
VReg materialize_float(Selector& s, Value leaf);
VReg pool_constant(Selector& s, Span<const u8> bytes);  // Of 8 or 16 bytes.
// Moves up to 64 bits between a general register and the low end of a vector register.
VReg to_general(Selector& s, ir::Type type, VReg value);
VReg from_general(Selector& s, ir::Type type, Operand value);

}  // namespace lathe::aarch64
