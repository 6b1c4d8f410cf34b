// Selects va_start, va_copy and va_arg.
//
// A System V va_list (psABI, "Variable Argument Lists") has two cursors into an area where the entry saved the
// argument registers, and a pointer to the next stack argument. Microsoft's is just that pointer: the register
// arguments are saved in their home area, right below the stack arguments.
#include <algorithm>

#include "target/x86_64/call_state.h"

namespace lathe::x86_64 {
namespace {

// The fields of a System V va_list.
constexpr i32 integer_cursor = 0;
constexpr i32 vector_cursor = 4;
constexpr i32 overflow_area = 8;
constexpr i32 save_area = 16;

constexpr u32 vector_size = 16;
constexpr u32 integers_end = 6 * word_size;
constexpr u32 vectors_end = integers_end + vector_argument_count * vector_size;

bool is_windows(const Selector& s) { return convention_of(s.source.signature).is_windows; }

void start_windows_list(Selector& s, Value list) {
  CallState& state = *s.call_state;
  if (!state.register_save_area) state.register_save_area = ir::SlotId(incoming_address(s, 0).base.value);
  const u32 first =
      state.placer.integers_used() < 4 ? state.placer.integers_used() * word_size : state.placer.stack_used();
  store_register(s, address(s, list), s.compute(gpr64, LEA64r, at(state.register_save_area, first)));
}

void start_list(Selector& s, Value list) {
  if (is_windows(s)) return start_windows_list(s, list);
  CallState& state = *s.call_state;
  if (!state.register_save_area) state.register_save_area = s.function.slots.add({vectors_end, vector_size});
  const VReg fields = s.vreg(list);
  s.emit(MOV32mi, at(fields, integer_cursor), state.placer.integers_used() * word_size);
  s.emit(MOV32mi, at(fields, vector_cursor), integers_end + state.placer.vectors_used() * vector_size);
  store_register(s, at(fields, overflow_area),
                 s.compute(gpr64, LEA64r, incoming_address(s, state.placer.stack_used())));
  store_register(s, at(fields, save_area), s.compute(gpr64, LEA64r, at(state.register_save_area)));
}

void copy_list(Selector& s, VReg to, VReg from) {
  const u32 size = is_windows(s) ? word_size : save_area + word_size;
  for (u32 offset = 0; offset < size; offset += word_size)
    store_register(s, at(to, offset), s.compute(gpr64, MOV64rm, at(from, offset)));
}

VReg aligned_up(Selector& s, VReg pointer, i32 alignment) {
  if (alignment <= static_cast<i32>(word_size)) return pointer;
  return s.compute(gpr64, AND64ri, s.compute(gpr64, LEA64r, at(pointer, alignment - 1)), -alignment);
}

// Takes the next argument from the stack, through the pointer at `field`.
VReg next_on_stack(Selector& s, const Address& field, i32 size) {
  const VReg argument = aligned_up(s, s.compute(gpr64, MOV64rm, field), size);
  store_register(s, field, s.compute(gpr64, LEA64r, at(argument, size)));
  return argument;
}

// Works out both places that the argument may be in, and chooses without a branch.
VReg next_in_register_or_on_stack(Selector& s, VReg fields, bool is_integer, i32 size) {
  const Address cursor_field = at(fields, is_integer ? integer_cursor : vector_cursor);
  const VReg cursor = s.compute(gpr32, MOV32rm, cursor_field);
  const VReg saved = s.compute(gpr64, ADD64rm, cursor, at(fields, save_area));
  const VReg next_cursor = s.compute(gpr32, ADD32ri, cursor, is_integer ? word_size : vector_size);
  const VReg overflow = s.compute(gpr64, MOV64rm, at(fields, overflow_area));
  const VReg on_stack = aligned_up(s, overflow, size);
  const VReg next_overflow = s.compute(gpr64, LEA64r, at(on_stack, size));

  s.emit(CMP32ri, cursor, is_integer ? integers_end : vectors_end);
  const VReg argument = s.compute(gpr64, CMOV64rr, saved, on_stack, Condition::ae);
  const VReg new_cursor = s.compute(gpr32, CMOV32rr, next_cursor, cursor, Condition::ae);
  const VReg new_overflow = s.compute(gpr64, CMOV64rr, overflow, next_overflow, Condition::ae);
  store_register(s, cursor_field, new_cursor);
  store_register(s, at(fields, overflow_area), new_overflow);
  return argument;
}

void read_argument(Selector& s, Value value) {
  const ir::Type type = s.rule_type(value);
  const VReg fields = s.vreg(s[value][0]);
  const i32 size = std::max(std::bit_ceil(type.store_size()), word_size);
  VReg argument;
  if (is_windows(s)) {
    argument = next_on_stack(s, at(fields), word_size);
    if (type.store_size() > word_size) argument = s.compute(gpr64, MOV64rm, at(argument));
  } else if (type == ir::types::f80 || type.store_size() > vector_size) {
    argument = next_on_stack(s, at(fields, overflow_area), size);
  } else {
    argument = next_in_register_or_on_stack(s, fields, type.is_integer(), size);
  }
  if (type == ir::types::i1) return s.produce(AND32ri, s.compute(gpr32, MOV32rm, at(argument)), 1);
  load_register(s, s.vreg(value), at(argument));
}

}  // namespace

// Saving the vector registers costs less than testing %al to see whether the caller used any.
void save_variadic_registers(Selector& s, Span<const Operand> registers) {
  const Span<const machine::Reg> integers = convention_of(s.source.signature).integer_arguments;
  for (const Operand& operand : registers) {
    if (operand.reg == rax) continue;
    const u32 offset = vector_registers.has(operand.reg)
                           ? integers_end + (operand.reg - xmm0) * vector_size
                           : (std::ranges::find(integers, operand.reg) - integers.begin()) * word_size;
    store_register(s, at(s.call_state->register_save_area, offset), operand.vreg());
  }
}

void lower_variadic(Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  if (inst.op() == ir::Op::va_start) return start_list(s, inst[0]);
  if (inst.op() == ir::Op::va_arg) return read_argument(s, value);
  const VReg to = s.vreg(inst[0]);
  copy_list(s, to, s.vreg(inst[1]));
}

}  // namespace lathe::x86_64
