// Selects what is neither arithmetic nor a call: constants, addresses, branches, and operations on the machine itself.

#include "target/lm32/selector.h"

#include <utility>

namespace lathe::lm32 {
namespace {

using ir::Op;
using ir::Predicate;

// Half of an offset's range is left for a slot's place in the frame.
bool is_small(i64 offset) { return fits_signed(offset, 15); }

VReg global_register(Selector& s, ir::GlobalId global) {
  auto& [known, vreg] = s.recent_globals[global.index % s.recent_globals.size()];
  if (std::exchange(known, global) != global)
    vreg = s.recipe(gpr, ADDRESS, Operand::of(machine::OperandKind::global, global.index), 0);
  return vreg;
}

Opcode branch_for(Predicate predicate) {
  switch (predicate) {
    case Predicate::eq: return BE;
    case Predicate::ne: return BNE;
    case Predicate::sgt: return BG;
    case Predicate::sge: return BGE;
    case Predicate::slt: return BL;
    case Predicate::sle: return BLE;
    case Predicate::ugt: return BGU;
    case Predicate::uge: return BGEU;
    case Predicate::ult: return BLU;
    default: return BLEU;
  }
}

void compare_and_branch(Selector& s, const ir::Inst& comparison, Operand target) {
  const Opcode opcode = branch_for(comparison.predicate());
  const Operand left = or_zero(s, comparison[0]);
  if (opcode == BG && s.is_constant(comparison[1], -1)) return s.emit(BGE, left, zero_register, target);
  if (opcode == BL && s.is_constant(comparison[1], 1)) return s.emit(BLE, left, zero_register, target);
  s.emit(opcode, left, or_zero(s, comparison[1]), target);
}

// The frame pointer points at the caller's, which is followed by the return address.
VReg frame_address(Selector& s, u32 depth) {
  s.function.frame.needs_frame_pointer = true;
  VReg frame = s.compute(gpr, MV, Operand::physical(fp));
  while (depth-- > 0) frame = s.compute(gpr, LW, frame, 0);
  return frame;
}

}  // namespace

void select_instructions(machine::Function& function, const Features& features) {
  Selector(function, features).select_function();
}

// Leaves and addresses.

VReg constant(Selector& s, u32 bits) { return s.recipe(gpr, CONSTANT, static_cast<i32>(bits)); }

Operand or_zero(Selector& s, Value value) { return s.is_constant(value, 0) ? zero_register : s.use(value); }

VReg materialize_scalar(Selector& s, Value leaf) {
  return constant(s, s.op(leaf) == Op::constant ? s[leaf].bits() : 0);
}

VReg materialize_address(Selector& s, Value leaf) {
  const ir::Inst& inst = s[leaf];
  if (inst.op() == Op::stack_slot) return s.recipe(gpr, ADDI, address(s, leaf));
  const i32 offset = inst.op() == Op::global_address ? static_cast<i32>(inst.offset()) : 0;
  if (inst.op() == Op::global_address && offset == 0) return global_register(s, inst.global());
  return s.recipe(gpr, ADDRESS, machine::symbol_of(inst), offset);
}

Address address(Selector& s, Value pointer) {
  // A sum that is in a register anyway is the better base: what it was made from can die.
  i32 offset = 0;
  const ir::Inst& sum = s[pointer];
  if (sum.op() == Op::ptr_add && s.op(sum[1]) == Op::constant && is_small(s[sum[1]].signed_bits()) &&
      (!s.is_demanded(pointer) || s.op(sum[0]) == Op::stack_slot)) {
    offset = static_cast<i32>(s[sum[1]].signed_bits());
    pointer = sum[0];
  }
  const ir::Inst& base = s[pointer];
  if (base.op() == Op::stack_slot) return {Operand::slot(ir::SlotId(base.payload())), offset};
  if (base.op() == Op::global_address && is_small(base.offset()))
    return {Operand::use(global_register(s, base.global())), static_cast<i32>(offset + base.offset())};
  if (base.op() != Op::constant) return {s.use(pointer), offset};
  const u32 whole = base.bits() + offset;
  const auto low = static_cast<i16>(whole);
  return {whole == static_cast<u32>(low) ? zero_register : Operand::use(constant(s, whole - low)), low};
}

// Branches.

void branch_if(Selector& s, Value condition, ir::BlockId if_true, ir::BlockId if_false) {
  if (s.op(condition) == Op::bit_xor && s.is_constant(s[condition][1], 1) && s.can_fold(condition)) {
    condition = s[condition][0];
    std::swap(if_true, if_false);
  }
  // A comparison from another block keeps two values alive in place of one, which pays if it then needs no code.
  if (s.op(condition) == Op::icmp && (s.is_in_block(condition) || s.use_count(condition) == 1)) {
    compare_and_branch(s, s[condition], Operand::block(if_true));
  } else {
    s.emit(BNE, condition, zero_register, Operand::block(if_true));
  }
  s.jump(if_false);
}

void select_conditional_branch(Selector& s, Value branch) {
  branch_if(s, s[branch][0], s.successor(0), s.successor(1));
}

void select_table_branch(Selector& s, VReg index) {
  const Operand table = s.make_jump_table();
  const VReg offset = shifted_left(s, index, 2);
  const VReg entry = s.compute(gpr, ADD, s.compute(gpr, ADDRESS, table, 0), offset);
  s.emit(B, s.compute(gpr, LW, entry, 0), table);
}

// The stack and the machine.

void lower_stack_operation(Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  switch (inst.op()) {
    case Op::dynamic_alloca: return s.produce(DYNAMIC_ALLOCA, zero_extended(s, inst[0]), inst.payload());
    case Op::stack_save: return s.produce(MV, Operand::physical(sp));
    case Op::stack_restore: return s.emit(MV, Operand::physical(sp), inst[0]);
    case Op::frame_address: return s.alias(value, frame_address(s, inst.payload()));
    case Op::return_address: return s.produce(LW, frame_address(s, inst.payload()), word_size);
    case Op::return_address_slot: return s.produce(ADDI, frame_address(s, 0), word_size);
    case Op::builtin_longjmp: return s.emit(BUILTIN_LONGJMP, inst[0]);
    default: return s.produce(BUILTIN_SETJMP, inst[0], s.function.make_clobbers(allocatable_registers));
  }
}

void lower_thread_local(Selector& s, Value value) {
  if (s.op(value) != Op::stack_guard) unsupported("thread-local storage on LM32");
  s.produce(LW, s.recipe(gpr, ADDRESS, s.function.make_external("__stack_chk_guard"), 0), 0);
}

// The legaliser leaves only fences and cmpxchg. No instruction does that, so the system must, say with interrupts off.
void lower_atomic(Selector& s, Value value) {
  if (s.op(value) == Op::fence) return;
  constexpr std::string_view routines[] = {"__sync_val_compare_and_swap_1", "__sync_val_compare_and_swap_2",
                                           "__sync_val_compare_and_swap_4"};
  const Span<const Value> operands = s.source.operands(value);
  s.alias(value, call_routine(s, routines[floor_log2(s.type(value).store_size())],
                              {s.vreg(operands[0]), zero_extended(s, operands[1]), zero_extended(s, operands[2])}));
}

void select_machine_operation(Selector& s, Value value) {
  if (s.op(value) == Op::prefetch) return;
  if (s.op(value) == Op::cycle_counter) return s.produce(RCSR_CC);
  // Only a core with the debug unit stops at a `break`. GCC calls `abort` too.
  if (s[value].trap().kind == ir::TrapKind::debug) return s.emit(BREAK);
  call_routine(s, "abort", {});
}

void select_freeze(Selector& s, Value value) {
  s.alias(value, s.op(s[value][0]) == Op::undef ? constant(s, 0) : s.vreg(s[value][0]));
}

void select_intrinsic(Selector& s, Value value) {
  const std::string_view name = s.source.module()[s[value].global()].name;
  constexpr u32 to_nearest = 1;  // libgcc's soft float has no other mode.
  if (name == "llvm.get.rounding" && s.type(value) == ir::types::i32) return s.alias(value, constant(s, to_nearest));
  unsupported("the intrinsic '", name, "' on LM32");
}

void select_vector(Selector&, Value) { internal_error("a vector survived legalisation"); }
VReg materialize_vector(Selector&, Value) { internal_error("a vector survived legalisation"); }

}  // namespace lathe::lm32
