// The llvm.x86.* intrinsics that Lathe knows, and the instruction for each.
#pragma once

#include <string_view>

#include "target/x86_64/address.h"
#include "target/x86_64/opcodes.h"

namespace lathe::x86_64 {

struct Intrinsic {
  // How the intrinsic's operands and results become the instruction's.
  enum class Form : u8 {
    plain,          // In order. A pointer becomes an address.
    immediate,      // The same, but the last is a constant.
    reversed,       // Two operands, exchanged.
    in_place,       // One operand, which also gives the result's upper lanes.
    shift,          // By an i32. The opcode is for a constant, and `other` for a register.
    test,           // As plain, but the result is a condition of the flags.
    compare,        // Of two floats, and false if they are unordered, but for `ne`.
    compare_below,  // The same, with the operands exchanged.
    string,         // PCMPESTRI and its relatives.
    string_test,    // The same, for a condition.
    masked_move,    // MASKMOVDQU
    gather,
    wide_result,     // The result is in %edx:%eax.
    wide_operand,    // The last two operands go in %edx and %eax.
    random,          // The results are a number and the carry.
    with_carry,      // The operands and the results start with a carry.
    clears_vectors,  // VZEROUPPER and VZEROALL
  };

  std::string_view name;  // Without "llvm.x86.".
  machine::Opcode opcode;
  Form form = Form::plain;
  Condition condition = Condition::o;
  machine::Opcode other = machine::generic::nop;
};

// Null for a name that is not known.
const Intrinsic* find_intrinsic(std::string_view name);

}  // namespace lathe::x86_64
