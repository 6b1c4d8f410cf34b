// Selects inline assembly: chooses a place for each operand, brings each input there, emits one INLINEASM, and takes
// the outputs from theirs.
//
// The letters of GCC's "Simple Constraints" are known here. A target derives from AsmSelector to add its own letters
// and register names, and the instructions that move values. asm_places.cpp chooses, and asm_selector.cpp emits.
#pragma once

#include "machine/asm_statement.h"
#include "machine/selector.h"

namespace lathe::machine {

struct AsmPlace {
  static constexpr u32 untied = ~0U;

  AsmOperand::Kind kind;
  u16 detail = 0;  // As in AsmOperand.
  RegClass reg_class = 0;
  Reg regs[2] = {no_reg, no_reg};  // Where they are fixed, for a value's first two parts.
  bool is_unallocated = false;     // `regs[0]` is one that holds no values, such as the stack pointer.
  bool is_pointer = false;         // The value is the address, not what lies there.
  u32 tied_input = untied;         // For an output.
};

// What a pointer points to, or a temporary.
struct AsmMemory {
  Value pointer;
  SlotId slot;
  i32 offset = 0;
};

// A target's own codes of three kinds, with commas between them.
struct AsmCodes {
  std::string_view symbol;
  std::string_view memory;
  std::string_view address;  // As `p`.
};

class AsmSelector {
 public:
  // Selects an inline_asm, or an asm_br with the branches that end its block. `opcode` is the target's INLINEASM.
  void select(Opcode opcode);

 protected:
  using Kind = AsmOperand::Kind;
  using MaybePlace = std::optional<AsmPlace>;

  AsmSelector(Selector& s, Value statement, const AsmCodes& codes);
  ~AsmSelector() = default;

  // Constraints.

  virtual bool fits_constant(std::string_view code, const ir::Inst& constant) const = 0;
  // `code` may be a name in braces. The operand's type is not void.
  virtual MaybePlace in_register(std::string_view code, u32 index) const = 0;
  // The allocatable registers that a clobber's name covers.
  virtual RegSet clobbered_by(std::string_view name) = 0;

  // Moves. In memory an i1 is stored as itself, and loaded as an i8.

  virtual VReg load(ir::Type type, AsmMemory from) = 0;
  virtual void store(ir::Type type, VReg value, AsmMemory to) = 0;
  // The same bits in a register of a class that has no register in common with the value's.
  virtual VReg transfer(VReg value, ir::Type type, RegClass to) = 0;
  // Appends the operands of an address.
  virtual void add_address(AsmMemory memory, bool is_output, Vec<Operand>& operands) = 0;
  // An i1 as the number 0 or 1 in a general register, and the reverse for any number's lowest bit.
  virtual VReg bit_as_number(Value bit) { return selector_.vreg(bit); }
  virtual void define_bit(Value bit, VReg number) = 0;
  // An output in the flags, as 0 or 1, or in an unallocated register. All flags are read before any other output.
  virtual VReg read_output(const AsmPlace& place, ir::Type type);
  // Ends the block of `asm goto`: goes to the successor with this number, of `count`.
  virtual void branch_on(VReg number, u32 count) = 0;
  // For places of the kind `special`.
  virtual void before_statement() {}
  virtual void after_statement() {}

  // The operands, by their numbers in the template.

  const AsmConstraint& constraint(u32 index) const { return constraints_.operands[index]; }
  bool is_output(u32 index) const { return constraint(index).kind == AsmConstraint::Kind::output; }
  u32 part_count(u32 index) const { return constraint(index).values.count; }
  ir::Type type(u32 index, u32 part = 0) const { return asm_operand_type(call_.signature, constraint(index), part); }
  Value value(u32 index, u32 part = 0) const;  // A result or an argument.
  // The class that suits a type best. An i1 counts as a number.
  RegClass own_class(ir::Type type) const { return selector_.class_of(type == ir::types::i1 ? ir::types::i8 : type); }
  u32 size_in_memory(u32 index) const;
  AsmMemory new_temporary(u32 size);
  void store_input(u32 index, AsmMemory to);

  const ir::Call& call_;
  Vec<AsmPlace> places_;

 private:
  // A part of an output, where the statement leaves it.
  struct Output {
    u32 index;
    u32 part;
    VReg reg;
    AsmMemory memory;
  };

  void choose_places();
  const AsmConstraint* place_alternative(u32 alternative);
  MaybePlace choose(std::string_view codes, u32 index) const;
  MaybePlace as_constant(std::string_view code, u32 index) const;
  MaybePlace in_any_register(std::string_view code, u32 index) const;
  MaybePlace in_memory(std::string_view code, u32 index) const;
  u32 rank(const AsmPlace& place, u32 index) const;
  const ir::Inst* direct_input(u32 index) const;

  void add_operand(u32 index);
  void add_registers(u32 index);
  void add_definition(Operand& operand, u32 index, u32 part);
  bool share_registers(RegClass a, RegClass b) const;
  VReg in_bank(VReg reg, ir::Type type, RegClass reg_class);
  VReg input(u32 index, u32 part, RegClass reg_class);
  u32 part_size(u32 index, u32 part) const { return std::bit_ceil(type(index, part).store_size()); }
  AsmMemory memory_for(u32 index);
  void take_output(const Output& output);
  void branch();

  Selector& selector_;
  const Value statement_;
  const AsmCodes codes_;
  const AsmConstraints constraints_;
  Vec<Operand> operands_;
  Vec<Operand> tail_;        // The later parts of values, and the uses tied to them.
  Vec<Operand> first_ties_;  // The uses tied to first parts.
  Vec<Output> outputs_;
  VReg chosen_label_;
  u32 label_count_ = 0;
};

}  // namespace lathe::machine
