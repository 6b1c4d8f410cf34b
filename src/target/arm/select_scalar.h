// What the parts of ARM's scalar selector share among themselves.
#pragma once

#include "machine/extensions.h"
#include "target/arm/selector.h"

namespace lathe::arm {

using machine::Opcode;

inline constexpr Opcode no_opcode = machine::generic::nop;

// select_address.cpp

// These two define the current value, or store one, in whichever form suits the pointer.
void select_load(Selector& s, ir::Type type, Value load, bool is_signed = false);
void select_store(Selector& s, ir::Type type, VReg value, Value store);
// The same as select_load, into any register.
void load_into(Selector& s, VReg result, ir::Type type, Value load, bool is_signed);

// select_operand.cpp

// A machine::Extension.
u8 known_extension(Selector& s, Value value);
std::optional<u32> number(const Selector& s, Value value);  // An integer constant, zero-extended.

// The forms of a data-processing instruction, by its last operand.
struct Forms {
  Opcode ri = no_opcode;
  Opcode rr = no_opcode;
  Opcode rsi = no_opcode;
  Opcode rsr = no_opcode;
};

struct Operation {
  enum Opposite : u8 { negated, inverted };

  Forms forms;
  Forms reversed;  // Does the same with the operands exchanged.
  // Does the same with another immediate.
  Opcode opposite = no_opcode;
  Opposite opposite_takes = negated;
};

// clang-format off
#define LATHE_FORMS(OP) Forms{OP##ri, OP##rr, OP##rsi, OP##rsr}
inline constexpr Operation addition       {LATHE_FORMS(ADD),  LATHE_FORMS(ADD),  SUBri};
inline constexpr Operation subtraction    {LATHE_FORMS(SUB),  LATHE_FORMS(RSB),  ADDri};
inline constexpr Operation carrying_out   {LATHE_FORMS(ADDS), LATHE_FORMS(ADDS), SUBSri};
inline constexpr Operation borrowing_out  {LATHE_FORMS(SUBS), LATHE_FORMS(RSBS), ADDSri};
inline constexpr Operation carrying_in    {LATHE_FORMS(ADC),  LATHE_FORMS(ADC),  SBCri,  Operation::inverted};
inline constexpr Operation borrowing_in   {LATHE_FORMS(SBC),  LATHE_FORMS(RSC),  ADCri,  Operation::inverted};
inline constexpr Operation borrowing_both {LATHE_FORMS(SBCS), LATHE_FORMS(RSCS), ADCSri, Operation::inverted};
inline constexpr Operation conjunction    {LATHE_FORMS(AND),  LATHE_FORMS(AND),  BICri,  Operation::inverted};
inline constexpr Operation disjunction    {LATHE_FORMS(ORR),  LATHE_FORMS(ORR),  ORNri,  Operation::inverted};
inline constexpr Operation exclusion      {LATHE_FORMS(EOR),  LATHE_FORMS(EOR)};
inline constexpr Operation clearing       {LATHE_FORMS(BIC),  {}};
inline constexpr Operation implication    {{ORNri, ORNrr, ORNrsi}, {}};
inline constexpr Operation comparison     {LATHE_FORMS(CMP),  {},                CMNri};
inline constexpr Operation bit_test       {LATHE_FORMS(TST),  LATHE_FORMS(TST)};
#undef LATHE_FORMS
// clang-format on

// Emits `a operation b` with as much of either as the last operand can take in. `result` is none for a comparison.
void emit_operation(Selector& s, const Operation& operation, VReg result, Value a, Value b);
void emit_with_constant(Selector& s, const Operation& operation, VReg result, VReg a, u32 bits);

// A value as a register shifted by a constant.
struct Shifted {
  Value source;
  Operand shift;
};
std::optional<Shifted> as_shifted(const Selector& s, Value value);

// select_field.cpp

// Selects the current `and` with a constant.
void select_mask(Selector& s, Value value, u32 mask);
// Selects the current `or` as an insertion, if it is one.
bool select_insertion(Selector& s);
// Sets the zero flag by the bits of `value` under the mask.
void test_mask(Selector& s, Value value, u32 mask);

// select_carry.cpp

// Selects the current `sum + zext(carry)` or `sum - zext(carry)`.
void select_with_carry(Selector& s, Value sum, Value carry);
void select_high_product(Selector& s, Opcode opcode);
// Sets the flags by one of the four tests for overflow of a sum or a difference.
Condition test_overflow(Selector& s, Value test);
// Sets the flags if `choice` is how the legaliser orders two pairs of words.
std::optional<Condition> compare_pairs(Selector& s, Value choice);

// select_compare.cpp

// A comparison, a test for overflow, or an `and`, `or` or `select` that gives an i1.
void select_truth(Selector& s, Value value);
// The current value is `otherwise`, or the result of a row that ends in _IF if the condition holds.
template <typename... Uses>
void produce_if(Selector& s, Condition condition, VReg otherwise, Opcode opcode, const Uses&... uses) {
  s.produce(opcode, uses..., otherwise, predicate(condition));
}

// flag_setting.cpp

// Lets the instruction that computes a value also compare it with zero.
void use_flag_setting_forms(machine::Function& function, bool is_thumb);

// select_integer.cpp and select_float.cpp

bool select_integer(Selector& s, Value value);
bool select_float(Selector& s, Value value);
VReg materialize_float(Selector& s, Value leaf);

}  // namespace lathe::arm
