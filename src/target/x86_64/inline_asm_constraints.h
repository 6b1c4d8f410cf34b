// Decides where each operand of inline assembly goes. The letters are those of GCC's manual, "Simple Constraints" and
// "Machine Constraints: x86 family".
#pragma once

#include "machine/inline_asm.h"
#include "target/x86_64/inline_asm.h"
#include "target/x86_64/selector.h"

namespace lathe::x86_64 {

struct AsmPlace {
  static constexpr u16 any_position = 255;  // On the x87 stack.
  static constexpr u32 untied = ~0U;

  AsmOperand::Kind kind;
  u16 detail = 0;  // As in AsmOperand.
  machine::RegClass reg_class = any;
  machine::Reg regs[2] = {machine::no_reg, machine::no_reg};  // Where they are fixed, for a value in two parts.
  bool is_pointer = false;                                    // The value is the address, not what lies there.
  u32 tied_input = untied;                                    // For an output.
};

// One place for each operand, by the first alternative that suits them all.
Vec<AsmPlace> place_asm_operands(const Selector& s, Value statement, const machine::AsmConstraints& constraints);

}  // namespace lathe::x86_64
