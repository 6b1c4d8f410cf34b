// Sends each IR instruction to the part of the PPC64 selector that knows it.
#include "machine/repeated_compares.h"
#include "support/error.h"
#include "target/ppc64/select_scalar.h"

namespace lathe::ppc64 {
namespace {

using ir::Op;

void select_prefetch(Selector& s, const ir::Inst& inst) {
  const bool is_write = inst.payload() & 4;
  const bool is_code = inst.payload() & 8;
  if (!is_code) s.emit(is_write ? DCBTST : DCBT, indexed_address(s, inst[0]));
}

// Every use must see one value, which the recipe of an undefined value does not promise.
void select_freeze(Selector& s, Value value) {
  const Value operand = s[value][0];
  if (s.op(operand) == Op::undef && s.class_of(s.type(value)) == gpr) return s.alias(value, constant(s, 0));
  s.alias(value, operand);
}

// For operations that exist on several kinds of type.
void select_by_type(Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  const ir::Type result = inst.type();
  const Span<const Value> operands = s.source.operands(inst);
  const ir::Type first = operands.empty() ? ir::Type() : s.type(operands[0]);
  if (result.is_vector() || first.is_vector()) return select_vector(s, value);
  const bool is_selected = result == ir::types::i1                 ? select_condition(s, value)
                           : result.is_float() || first.is_float() ? select_float(s, value)
                                                                   : select_integer(s, value);
  if (!is_selected) unsupported("'", inst.op(), "' on ", result.is_void() ? first : result, " for PPC64");
}

}  // namespace

Selector::Selector(machine::Function& function, const Subtarget& subtarget)
    : machine::Selector(function), subtarget(subtarget), phi_extensions(function.arena()) {}

machine::RegClass Selector::class_of(ir::Type type) const {
  if (type.is_vector()) return vr;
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

void Selector::select_entry() { lower_entry(*this); }

VReg Selector::materialize(Value leaf) {
  const ir::Inst& inst = source[leaf];
  switch (inst.op()) {
    case Op::undef: return recipe(crbit, CRCLR);
    case Op::constant:
      if (inst.type() == ir::types::i1) return recipe(crbit, inst.bits() ? CRSET : CRCLR);
      return inst.type().is_float() ? materialize_float(*this, leaf) : constant(*this, inst.signed_bits());
    case Op::wide_constant: unsupported("a constant of type ", inst.type(), " for PPC64");
    case Op::vector_constant:
    case Op::zero_aggregate: return materialize_vector(*this, leaf);
    default: return materialize_address(*this, leaf);
  }
}

void Selector::select(Value value) {
  Selector& s = *this;
  const ir::Inst& inst = source[value];
  switch (inst.op()) {
    case Op::cond_br: return select_conditional_branch(s, value);
    case Op::table_br: return select_table_branch(s, s.vreg(inst[0]));
    case Op::call:
    case Op::invoke: return lower_call(s, value);
    case Op::ret: return lower_return(s, value);
    case Op::landing_pad:
    case Op::eh_type_id: return lower_exception(s, value);
    case Op::va_start:
    case Op::va_copy:
    case Op::va_arg: return lower_variadic(s, value);
    case Op::dynamic_alloca:
    case Op::stack_save:
    case Op::stack_restore:
    case Op::frame_address:
    case Op::return_address:
    case Op::return_address_slot:
    case Op::builtin_setjmp:
    case Op::builtin_longjmp: return lower_stack_operation(s, value);
    case Op::stack_guard:
    case Op::tls_address:
    case Op::thread_pointer: return lower_thread_local(s, value);
    case Op::atomic_rmw:
    case Op::cmpxchg:
    case Op::cmpxchg_pair:
    case Op::fence: return lower_atomic(s, value);
    case Op::load:
    case Op::store:
      return inst.access().ordering > ir::Ordering::monotonic ? lower_atomic(s, value) : select_by_type(s, value);
    case Op::inline_asm:
    case Op::asm_br: return lower_inline_asm(s, value);
    case Op::intrinsic:
    case Op::pure_intrinsic: return select_intrinsic(s, value);
    case Op::prefetch: return select_prefetch(s, inst);
    case Op::trap: return s.emit(TRAP);
    case Op::cycle_counter: return s.produce(MFTB);
    case Op::freeze: return select_freeze(s, value);
    case Op::lifetime_start:
    case Op::lifetime_end: return;
    default: return select_by_type(s, value);
  }
}

void InstructionSelector::select(machine::Function& function) const {
  Selector s(function, subtarget_);
  begin_function(s);
  s.run();
  finish_function(s);
  if (!s.is_optimizing()) return;
  drop_repeated_compares(function);
  use_record_forms(function);
}

}  // namespace lathe::ppc64
