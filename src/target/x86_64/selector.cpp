// Sends each IR instruction to the part of the x86-64 selector that knows it.
#include "machine/repeated_compares.h"
#include "support/error.h"
#include "target/x86_64/select_scalar.h"

namespace lathe::x86_64 {
namespace {

using ir::Op;

void select_prefetch(Selector& s, const ir::Inst& inst) {
  constexpr machine::Opcode by_locality[] = {PREFETCHNTA, PREFETCHT2, PREFETCHT1, PREFETCHT0};
  const bool is_write = inst.payload() & 4;
  const bool is_code = inst.payload() & 8;
  if (!is_code)
    s.emit(is_write && s.has(Feature::prfchw) ? machine::Opcode{PREFETCHW} : by_locality[inst.payload() & 3],
           address(s, inst[0]));
}

void select_trap(Selector& s, const ir::Inst& inst) {
  s.emit(static_cast<ir::TrapKind>(inst.payload() & 255) == ir::TrapKind::debug ? INT3 : TRAP);
}

void select_cycle_counter(Selector& s) {
  const VReg low = s.new_vreg(gpr32);
  const VReg high = s.new_vreg(gpr32);
  s.emit(RDTSC, Operand::define(low), Operand::define(high));
  s.produce(OR64rr, s.compute(gpr64, SHL64ri, high, 32), low);
}

// Every use must see one value, which the recipe of an undefined value does not promise.
void select_freeze(Selector& s, Value value) {
  const Value operand = s[value][0];
  const ir::Type type = s.type(value);
  const bool is_general = s.class_of(type) == gpr32 || s.class_of(type) == gpr64;
  if (s.op(operand) == Op::undef) return s.alias(value, is_general ? constant(s, 0) : s.recipe(type, V_SET0));
  if (type == ir::types::i1 && s.op(operand) != Op::icmp) return s.produce(AND32ri, operand, 1);
  s.alias(value, operand);
}

// For operations that exist on several kinds of type.
void select_by_type(Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  const ir::Type result = inst.type();
  const Span<const Value> operands = s.source.operands(inst);
  const ir::Type first = operands.empty() ? ir::Type() : s.type(operands[0]);
  if (result.is_vector() || first.is_vector()) return select_vector(s, value);

  bool is_selected;
  if (!result.is_float() && !first.is_float()) {
    is_selected = select_integer(s, value);
  } else if (inst.op() != Op::select && (result == ir::types::f80 || first == ir::types::f80)) {
    return lower_x87(s, value);
  } else {
    is_selected = inst.op() == Op::fcmp ? select_integer(s, value) : select_float(s, value);
  }
  if (!is_selected) unsupported("'", inst.op(), "' on ", result.is_void() ? first : result, " for x86-64");
}

}  // namespace

Selector::Selector(machine::Function& function, Features features)
    : machine::Selector(function), features(features), clean_phis(function.arena()), waiting(function.arena()) {
  if (has(Feature::avx)) substitutes_ = vex_forms;
}

machine::RegClass Selector::class_of(ir::Type type) const {
  const u32 bits = type.bits();
  if (type.is_integer() || type.is_pointer()) return bits <= 32 ? gpr32 : gpr64;
  if (type.is_vector()) return bits <= 128 ? vec128 : vec256;
  return bits <= 32 ? fpr32 : bits == 64 ? fpr64 : vec128;
}

void Selector::jump(ir::BlockId target) { emit(JMP, Operand::block(target)); }
void Selector::jump_if(Condition condition, ir::BlockId target) { emit(JCC, Operand::block(target), condition); }
void Selector::jump_indirect(VReg address) { emit(JMP64r, address); }

void Selector::jump_if_label(VReg address, u32 label, ir::BlockId target) {
  emit(CMP64rr, address, symbol_register(*this, Operand::of(machine::OperandKind::label, label)));
  jump_if(Condition::e, target);
}

void Selector::select_entry() { lower_entry(*this); }

VReg Selector::materialize(Value leaf) {
  switch (op(leaf)) {
    case Op::constant:
    case Op::wide_constant:
    case Op::undef: return materialize_scalar(*this, leaf);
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
    case Op::table_br: return select_table_branch(s, s.vreg(s[value][0]));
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
    case Op::store:
      return inst.access().ordering == ir::Ordering::seq_cst ? lower_atomic(s, value) : select_by_type(s, value);
    case Op::inline_asm:
    case Op::asm_br: return lower_inline_asm(s, value);
    case Op::intrinsic:
    case Op::pure_intrinsic: return select_intrinsic(s, value);
    case Op::prefetch: return select_prefetch(s, inst);
    case Op::trap: return select_trap(s, inst);
    case Op::cycle_counter: return select_cycle_counter(s);
    case Op::freeze: return select_freeze(s, value);
    case Op::lifetime_start:
    case Op::lifetime_end: return;
    default: return select_by_type(s, value);
  }
}

void InstructionSelector::select(machine::Function& function) const {
  Selector s(function, features_);
  begin_function(s);
  s.run();
  finish_function(s);
  if (s.is_optimizing() && s.flag_reads != 0) drop_repeated_compares(function);
}

}  // namespace lathe::x86_64
