// What the files that select scalar integer and floating-point operations share among themselves.
#pragma once

#include "target/x86_64/opcodes.h"
#include "target/x86_64/selector.h"

namespace lathe::x86_64 {

// One instruction at each operand size.
struct BySize {
  machine::Opcode for_type(ir::Type type) const { return opcodes[type.bits() <= 8 ? 0 : floor_log2(type.bits()) - 3]; }

  machine::Opcode opcodes[4];
};
// Each leaves zeros above the value, up to bit 63.
inline constexpr BySize integer_load{MOVZX32rm8, MOVZX32rm16, MOV32rm, MOV64rm};

// False if no rule matches.
bool select_integer(Selector& s, Value value);
bool select_float(Selector& s, Value value);

// select_address.cpp

// An addition that is worth an LEA: it would otherwise take more than one instruction.
struct Sum {
  Value base;
  Value index;
  Value symbol;  // A global_address or a stack_slot.
  i64 displacement = 0;
  u8 scale_log2 = 0;
};
std::optional<Sum> long_sum(const Selector& s, Value value);
Address address(Selector& s, const Sum& sum);
Address scaled(VReg base, VReg index, u8 scale_log2);  // `base` may be none.
VReg symbol_register(Selector& s, Operand symbol, i64 offset = 0);

// select_operand.cpp

// Whether the value's register is known to hold zeros above the value, up to bit 63.
bool is_zero_extended(Selector& s, Value value);
// Only the low bits of a count matter to an instruction on `bits`-wide values, so casts and masks are skipped.
Value shift_count(const Selector& s, Value count, u32 bits);

// select_compare.cpp

// Whether `set_flags` can be expected to leave the condition in the carry flag, or its opposite.
bool is_carry(const Selector& s, Value condition);
void select_set(Selector& s, Value condition);  // Defines the current value's low byte as the condition.
void select_conditional_move(Selector& s, Value select);

// select_multiply.cpp

void select_wide_multiply(Selector& s, Value high);  // umul_high, smul_high
// Whether an earlier umul_high or smul_high will define the current `mul`.
bool is_left_to_wide_multiply(Selector& s);
void multiply_by_constant(Selector& s, Value factor, i32 constant);
void select_divide(Selector& s, Value value);  // udiv, sdiv, urem, srem

}  // namespace lathe::x86_64
