// The parts of the AArch64 selector that fit nowhere else.

#include "target/aarch64/selector.h"

#include "machine/repeated_compares.h"

namespace lathe::aarch64 {
namespace {

using ir::Op;

// Locality 0 asks for streaming, and 1 to 3 for the caches from the outermost in.
void select_prefetch(Selector& s, const ir::Inst& inst) {
  const ir::Prefetch hint = inst.prefetch();
  const u32 purpose = hint.is_code ? 1 : hint.is_write ? 2 : 0;
  s.emit(PRFM, purpose << 3 | (hint.locality == 0 ? 1 : (3 - hint.locality) << 1), inst[0]);
}

// The numbers are those that debuggers and sanitizers expect.
u32 trap_number(ir::Trap trap) {
  switch (trap.kind) {
    case ir::TrapKind::debug: return 0xf000;
    case ir::TrapKind::sanitizer: return 0x5500 | trap.code;
    default: return 1;
  }
}

}  // namespace

Selector::Selector(machine::Function& function, Features features)
    : Dispatcher(function), features(features), phi_bits(function.arena()) {}

machine::RegClass Selector::class_of(ir::Type type) const {
  if (!type.is_vector() && !type.is_float()) return gpr;
  return type.bits() > 64 ? vec : fpr;
}

void Selector::jump(ir::BlockId target) { emit(B, Operand::block(target)); }

void Selector::jump_indirect(VReg address) { emit(BR, address); }

void Selector::jump_if_label(VReg address, u32 label, ir::BlockId target) {
  emit(CMPXrr, address, symbol_register(*this, Operand::of(machine::OperandKind::label, label)));
  emit(BCC, Condition::eq, Operand::block(target));
}

void select_table_branch(Selector& s, VReg index) { s.emit(TABLE_BRANCH, index, s.make_jump_table()); }

void select_freeze(Selector& s, Value value) {
  const Value operand = s[value][0];
  if (s.op(operand) != Op::undef) return s.alias(value, operand);
  s.class_of(s.type(value)) == gpr ? s.produce(MOVZW, 0) : s.produce(MOVI_2D, 0);
}

void select_scalar(Selector& s, Value value, ir::Type first) {
  const ir::Type result = s.type(value);
  if (result == ir::types::i1 && is_condition(s, value)) return s.produce(CSETW, set_flags(s, value));
  if (s.op(value) == Op::select) return select_choice(s, value);
  if (!(result.is_float() || first.is_float() ? select_float(s, value) : select_integer(s, value)))
    unsupported("'", s.op(value), "' on ", result.is_void() ? first : result, " for AArch64");
}

VReg materialize_scalar(Selector& s, Value leaf) {
  if (s.type(leaf).is_float()) return materialize_float(s, leaf);
  return constant(s, s.op(leaf) == Op::constant ? s[leaf].bits() : 0);
}

void select_machine_operation(Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  if (inst.op() == Op::prefetch) return select_prefetch(s, inst);
  inst.op() == Op::trap ? s.emit(BRK, trap_number(inst.trap())) : s.produce(MRS, cntvct_el0);
}

void select_instructions(machine::Function& function, const Features& features) {
  Selector s(function, features);
  s.select_function();
  if (s.is_optimizing()) drop_repeated_compares(function);
}

}  // namespace lathe::aarch64
