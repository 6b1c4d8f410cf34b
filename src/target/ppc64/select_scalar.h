// What the parts of PPC64's scalar selector share among themselves.
#pragma once

#include "machine/extensions.h"
#include "target/ppc64/selector.h"

namespace lathe::ppc64 {

inline constexpr Operand zero_register = Operand::physical(r0);  // As a base, or as ISEL's first choice.

// select_address.cpp

Address pool_address(Selector& s, Span<const u8> bytes, u32 alignment);
VReg add_constant(Selector& s, VReg base, i64 number);
// These three define or store a value of `type`, in whichever form suits the pointer.
void load(Selector& s, ir::Type type, Value pointer);
void load_signed(Selector& s, ir::Type type, Value pointer);
void store(Selector& s, ir::Type type, VReg value, Value pointer);

// select_operand.cpp

using enum machine::Extension;
u8 known_extension(Selector& s, Value value);

// select_rotate.cpp

// Selects the current `and`, shift or rotation by a constant.
void select_field(Selector& s);
// Selects the current `or` as an insertion, if it is one.
bool select_insertion(Selector& s);
// Compares an `and` with zero in cr0, if one instruction can.
bool test_field(Selector& s, Value value);
VReg shift_left(Selector& s, VReg number, u32 count);
VReg shift_right(Selector& s, VReg number, u32 count);
VReg swap_bytes(Selector& s, ir::Type type, VReg number);

// select_compare.cpp

Condition cr0_greater();
// 1 if the condition holds, and else 0.
VReg as_number(Selector& s, Condition condition);
VReg as_number(Selector& s, Value condition);
// Any floating operation that gives an i1.
bool select_condition(Selector& s, Value value);
void select_choice(Selector& s, Value select);
void jump_if_equal(Selector& s, VReg a, VReg b, ir::BlockId target);
// Lets the instruction that computes a value also compare it with zero.
void use_record_forms(machine::Function& function);

// select_integer.cpp and select_float.cpp

bool select_integer(Selector& s, Value value);
bool select_float(Selector& s, Value value);
VReg materialize_float(Selector& s, Value leaf);

}  // namespace lathe::ppc64
