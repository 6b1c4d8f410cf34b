// The parts of the x86-64 selector that fit nowhere else.
#include "machine/repeated_compares.h"
#include "support/error.h"
#include "target/x86_64/select_scalar.h"

namespace lathe::x86_64 {
namespace {

using ir::Op;

void select_prefetch(Selector& s, const ir::Inst& inst) {
  constexpr machine::Opcode by_locality[] = {PREFETCHNTA, PREFETCHT2, PREFETCHT1, PREFETCHT0};
  const ir::Prefetch hint = inst.prefetch();
  if (!hint.is_code)
    s.emit(hint.is_write && s.has(Feature::prfchw) ? machine::Opcode{PREFETCHW} : by_locality[hint.locality],
           address(s, inst[0]));
}

void select_trap(Selector& s, const ir::Inst& inst) { s.emit(inst.trap().kind == ir::TrapKind::debug ? INT3 : TRAP); }

void select_cycle_counter(Selector& s) {
  const VReg low = s.new_vreg(gpr32);
  const VReg high = s.new_vreg(gpr32);
  s.emit(RDTSC, Operand::define(low), Operand::define(high));
  s.produce(OR64rr, s.compute(gpr64, SHL64ri, high, 32), low);
}

}  // namespace

void select_freeze(Selector& s, Value value) {
  const Value operand = s[value][0];
  const ir::Type type = s.type(value);
  const bool is_general = s.class_of(type) == gpr32 || s.class_of(type) == gpr64;
  if (s.op(operand) == Op::undef) return s.alias(value, is_general ? constant(s, 0) : s.recipe(type, V_SET0));
  if (type == ir::types::i1 && s.op(operand) != Op::icmp) return s.produce(AND32ri, operand, 1);
  s.alias(value, operand);
}

void select_scalar(Selector& s, Value value, ir::Type first) {
  const ir::Inst& inst = s[value];
  const ir::Type result = inst.type();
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

Selector::Selector(machine::Function& function, Features features)
    : Dispatcher(function), features(features), clean_phis(function.arena()), waiting(function.arena()) {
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

void select_machine_operation(Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  if (inst.op() == Op::prefetch) return select_prefetch(s, inst);
  inst.op() == Op::trap ? select_trap(s, inst) : select_cycle_counter(s);
}

void select_instructions(machine::Function& function, const Features& features) {
  Selector s(function, features);
  s.select_function();
  if (s.is_optimizing() && s.flag_reads != 0) drop_repeated_compares(function);
}

}  // namespace lathe::x86_64
