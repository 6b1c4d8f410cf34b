// Decides where each operand of inline assembly goes. The letters are those of GCC's manual, "Simple Constraints" and
// "Machine Constraints: PowerPC and IBM RS6000".
#pragma once

#include "machine/inline_asm.h"
#include "target/ppc64/inline_asm.h"
#include "target/ppc64/selector.h"

namespace lathe::ppc64 {

struct AsmPlace {
  static constexpr u32 untied = ~0U;

  AsmKind kind;
  machine::RegClass reg_class = any;
  machine::Reg reg = machine::no_reg;  // If it is fixed.
  bool is_pointer = false;             // The value is the address, not what lies there.
  u32 tie = untied;                    // An output's input, or an input's output.
};

// A general, floating-point or vector register, by a name such as `r3`, `f1`, `v2` or `vs34`.
std::optional<machine::Reg> find_register(std::string_view name);

// One place for each operand, by the first alternative that suits them all.
Vec<AsmPlace> place_asm_operands(const Selector& s, Value statement, const machine::AsmConstraints& constraints);

}  // namespace lathe::ppc64
