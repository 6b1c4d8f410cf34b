// The parts of the ARM selector that fit nowhere else.
#include "machine/repeated_compares.h"
#include "support/error.h"
#include "target/arm/select_scalar.h"
#include "target/arm/vector_select.h"
#include "target/arm/write_back.h"

namespace lathe::arm {

using ir::Op;

Selector::Selector(machine::Function& function, const Subtarget& subtarget)
    : Dispatcher(function), subtarget(subtarget) {}

machine::RegClass Selector::class_of(ir::Type type) const {
  if (!type.is_vector() && !type.is_float()) return gpr;
  return type.bits() == 32 ? spr : type.bits() == 64 ? dpr : qpr;
}

void Selector::jump(ir::BlockId target) { emit(B, Operand::block(target)); }

void Selector::jump_if(Condition condition, ir::BlockId target) {
  emit(Bcc, Operand::block(target), predicate(condition));
}

void Selector::jump_indirect(VReg address) { emit(JUMP, address); }

void Selector::jump_if_label(VReg address, u32 label, ir::BlockId target) {
  emit(CMPrr, address, symbol_register(*this, Operand::of(machine::OperandKind::label, label)));
  jump_if(Condition::eq, target);
}

void select_table_branch(Selector& s, VReg index) { s.emit(TABLE_JUMP, index, s.make_jump_table()); }

void select_freeze(Selector& s, Value value) {
  const Value operand = s[value][0];
  if (s.op(operand) == Op::undef && s.class_of(s.type(value)) == gpr) return s.alias(value, constant(s, 0));
  s.alias(value, operand);
}

void select_scalar(Selector& s, Value value, ir::Type first) {
  if (try_store_of_lane(s, value)) return;
  const ir::Type result = s.type(value);
  const bool is_selected = result.is_float() || first.is_float() ? select_float(s, value) : select_integer(s, value);
  if (!is_selected) unsupported("'", s.op(value), "' on ", result.is_void() ? first : result, " for ARM");
}

VReg materialize_scalar(Selector& s, Value leaf) {
  const ir::Inst& inst = s[leaf];
  if (inst.type().is_float()) return materialize_float(s, leaf);
  return constant(s, inst.op() == Op::constant ? inst.bits() : 0);
}

void select_machine_operation(Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  if (inst.op() == Op::trap) {
    if (inst.trap().kind == ir::TrapKind::debug) return s.emit(BKPT, 0);
    return s.emit(UDF, 254);
  }
  if (inst.op() == Op::cycle_counter) {
    if (s.has(Feature::mclass)) return s.alias(value, constant(s, 0));
    return s.produce(MRC, 15, 0, 9, 13, 0);  // PMCCNTR
  }
  const ir::Prefetch hint = inst.prefetch();
  const Opcode opcode = hint.is_code ? PLIi : hint.is_write && s.has(Feature::mp) ? PLDWi : PLDi;
  s.emit(opcode, address(s, opcode, inst[0]));
}

void select_instructions(machine::Function& function, const Subtarget& subtarget) {
  Selector s(function, subtarget);
  s.select_function();
  if (!s.is_optimizing()) return;
  if (s.has(Feature::neon)) use_neon_write_back(function);
  drop_repeated_compares(function);
  use_flag_setting_forms(function, s.is_thumb());
}

}  // namespace lathe::arm
