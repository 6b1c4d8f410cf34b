// The parts of the PPC64 selector that fit nowhere else.
#include "machine/hoist_constants.h"
#include "machine/repeated_compares.h"
#include "support/error.h"
#include "target/ppc64/select_scalar.h"

namespace lathe::ppc64 {
namespace {

using ir::Op;

void select_prefetch(Selector& s, const ir::Inst& inst) {
  const ir::Prefetch hint = inst.prefetch();
  if (!hint.is_code) s.emit(hint.is_write ? DCBTST : DCBT, indexed_address(s, inst[0]));
}

}  // namespace

void select_freeze(Selector& s, Value value) {
  const Value operand = s[value][0];
  if (s.op(operand) == Op::undef && s.class_of(s.type(value)) == gpr) return s.alias(value, constant(s, 0));
  s.alias(value, operand);
}

void select_scalar(Selector& s, Value value, ir::Type first) {
  const ir::Inst& inst = s[value];
  const ir::Type result = inst.type();
  if (result == ir::types::f128 || first == ir::types::f128) return select_vector(s, value);
  const bool is_selected = result == ir::types::i1                 ? select_condition(s, value)
                           : result.is_float() || first.is_float() ? select_float(s, value)
                                                                   : select_integer(s, value);
  if (!is_selected) unsupported("'", inst.op(), "' on ", result.is_void() ? first : result, " for PPC64");
}

Selector::Selector(machine::Function& function, const Subtarget& subtarget)
    : Dispatcher(function), subtarget(subtarget) {}

machine::RegClass Selector::class_of(ir::Type type) const {
  if (is_in_vector_register(type)) return vr;
  return type.is_float() ? fpr : type == ir::types::i1 ? crbit : gpr;
}

Operand Selector::scratch_slot() {
  if (!scratch_slot_) scratch_slot_ = function.slots.add({.size = 16, .alignment = 16});
  return Operand::slot(scratch_slot_);
}

void Selector::jump(ir::BlockId target) { emit(B, Operand::block(target)); }

void Selector::jump_if(Condition condition, ir::BlockId target) {
  emit(condition.is_set ? BT : BF, condition.bit, Operand::block(target));
}

void Selector::jump_indirect(VReg address) {
  emit(MTCTR, address);
  emit(BCTR);
}

void Selector::jump_if_label(VReg address, u32 label, ir::BlockId target) {
  jump_if_equal(*this, address, symbol_register(*this, Operand::of(machine::OperandKind::label, label)), target);
}

VReg materialize_scalar(Selector& s, Value leaf) {
  const ir::Inst& inst = s[leaf];
  if (inst.op() == Op::wide_constant) return materialize_quad(s, leaf);
  if (inst.type() == ir::types::i1) return s.recipe(crbit, inst.op() == Op::constant && inst.bits() ? CRSET : CRCLR);
  return inst.type().is_float() ? materialize_float(s, leaf) : constant(s, inst.signed_bits());
}

void select_machine_operation(Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  if (inst.op() == Op::prefetch) return select_prefetch(s, inst);
  inst.op() == Op::trap ? s.emit(TRAP) : s.produce(MFTB);
}

void select_instructions(machine::Function& function, const Subtarget& subtarget) {
  const bool is_elf = subtarget.abi == Abi::elf_v1 || subtarget.abi == Abi::elf_v2;
  if (is_elf && function.options.code_model == emit::CodeModel::large)
    unsupported("the large code model on PPC64 Linux");
  Selector s(function, subtarget);
  s.select_function();
  if (!s.is_optimizing()) return;
  drop_repeated_compares(function);
  use_record_forms(function);
  hoist_constants(function, s.constants);
}

}  // namespace lathe::ppc64
