// Selects what is neither arithmetic, an access nor a call: constants, addresses, and operations on the machine itself.

#include "target/hexagon/selector.h"

#include <utility>

namespace lathe::hexagon {
namespace {

using ir::Op;
using machine::OperandKind;

bool is_in_offset_table(const Selector& s, Operand symbol) { return s.is_pic() && !binds_locally(s, symbol); }

VReg make_address(Selector& s, Operand symbol, i32 offset) {
  if (is_in_offset_table(s, symbol)) return s.recipe(gpr, GOT_ADDRESS, symbol);
  return s.recipe(gpr, s.is_pic() ? PC_ADDRESS : ADDRESS, symbol, offset);
}

// The frame pointer points at the caller's, which is followed by the return address.
VReg frame_address(Selector& s, u32 depth) {
  s.function.frame.needs_frame_pointer = true;
  VReg frame = s.compute(gpr, MOVE, Operand::physical(fp));
  while (depth-- > 0) frame = s.compute(gpr, LDW_O, frame, 0);
  return frame;
}

// As llc does, it finds each variable of a shared object's own by the general model.
VReg tls_address(Selector& s, ir::GlobalId id) {
  const Operand variable = Operand::of(OperandKind::global, id.index);
  const ir::TlsModel model = tls_model(s, id);
  if (model < ir::TlsModel::initial_exec)
    return call_routine(s, CALL_TLS, variable, {s.compute(gpr, ADD_GDGOT, global_offset_table(s), variable, 0)});
  const VReg thread = s.compute(gpr, READ_UGP);
  if (model == ir::TlsModel::local_exec) return s.compute(gpr, ADD_TPREL, thread, variable, 0);
  const VReg offset = s.is_pic() ? s.compute(gpr, LOAD_IEGOT, global_offset_table(s), variable, 0)
                                 : s.compute(gpr, LOAD_IE, variable, 0);
  return s.compute(gpr, ADD, thread, offset);
}

}  // namespace

void select_instructions(machine::Function& function, const Features& features) {
  Selector(function, features).select_function();
}

// Leaves and addresses.

VReg constant(Selector& s, u32 bits) { return s.recipe(gpr, MOVEI, static_cast<i32>(bits)); }

VReg materialize_scalar(Selector& s, Value leaf) {
  const i64 number = s.op(leaf) == Op::constant ? s[leaf].signed_bits() : 0;
  switch (s.class_of(s.type(leaf))) {
    case pred: return s.recipe(pred, number ? EQ : NE, Operand::physical(scratch), Operand::physical(scratch));
    case pair: return s.recipe(pair, CONSTANT_PAIR, static_cast<i32>(number >> 32), static_cast<i32>(number));
    default: return constant(s, number);
  }
}

VReg symbol_register(Selector& s, Operand symbol) {
  if (symbol.kind != OperandKind::global) return make_address(s, symbol, 0);
  auto& [known, vreg] = s.recent_globals[symbol.value % s.recent_globals.size()];
  if (std::exchange(known, ir::GlobalId(symbol.value)).index != symbol.value) vreg = make_address(s, symbol, 0);
  return vreg;
}

VReg global_offset_table(Selector& s) {
  return s.recipe(gpr, PC_ADDRESS, s.function.make_external(offset_table_name), 0);
}

VReg materialize_address(Selector& s, Value leaf) {
  const ir::Inst& inst = s[leaf];
  if (inst.op() == Op::stack_slot) return s.recipe(gpr, ADDI, location_of(s, leaf));
  const Operand symbol = machine::symbol_of(inst);
  const i32 offset = inst.op() == Op::global_address ? static_cast<i32>(inst.offset()) : 0;
  if (offset == 0) return symbol_register(s, symbol);
  return is_in_offset_table(s, symbol) ? s.compute(gpr, ADDI, symbol_register(s, symbol), offset)
                                       : make_address(s, symbol, offset);
}

// Indirect branches.

void Selector::jump_if_label(VReg address, u32 label, ir::BlockId target) {
  const VReg is_label = compute(pred, EQ, address, symbol_register(*this, Operand::of(OperandKind::label, label)));
  emit(JUMP_IF, Operand::block(target), is_label, 0);
}

void select_table_branch(Selector& s, VReg index) {
  const Operand table = s.make_jump_table();
  if (!s.is_pic()) return s.emit(JUMPR, s.compute(gpr, LDW_T, index, 2, table, Operand::immediate(0, apart)), table);
  const VReg start = symbol_register(s, table);
  s.emit(JUMPR, s.compute(gpr, ADD, start, s.compute(gpr, LDW_X, start, index, Operand::immediate(2, apart))), table);
}

// The stack and the machine.

void lower_stack_operation(Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  switch (inst.op()) {
    case Op::dynamic_alloca: return s.produce(DYNAMIC_ALLOCA, low(zero_extended(s, inst[0])), inst.payload());
    case Op::stack_save: return s.produce(MOVE, Operand::physical(sp));
    case Op::stack_restore: return s.emit(MOVE, Operand::physical(sp), inst[0]);
    case Op::frame_address: return s.alias(value, frame_address(s, inst.payload()));
    case Op::return_address: return s.produce(LDW_O, frame_address(s, inst.payload()), word_size);
    case Op::return_address_slot: return s.produce(ADDI, frame_address(s, 0), word_size);
    default: unsupported("__builtin_setjmp and __builtin_longjmp on Hexagon");
  }
}

void lower_thread_local(Selector& s, Value value) {
  if (s.op(value) == Op::thread_pointer) return s.produce(READ_UGP);
  if (s.op(value) == Op::tls_address) return s.alias(value, tls_address(s, s[value].global()));
  s.produce(LDW_O, symbol_register(s, s.function.make_external("__stack_chk_guard")), Operand::immediate(0, ordered));
}

void select_machine_operation(Selector& s, Value value) {
  if (s.op(value) == Op::prefetch) return s[value].prefetch().is_code ? void() : s.emit(DCFETCH, s[value][0]);
  if (s.op(value) == Op::cycle_counter) return s.produce(READ_CYCLES);
  if (s[value].trap().kind == ir::TrapKind::debug) return s.emit(BRKPT);
  // No instruction is kept for the purpose. Debuggers know llc's misaligned load.
  s.compute(pair, LDD_A, Operand(), Operand::immediate(static_cast<i32>(0xbadc0fee), ordered));
}

void select_freeze(Selector& s, Value value) {
  const Value frozen = s[value][0];
  s.alias(value, s.op(frozen) == Op::undef ? materialize_scalar(s, frozen) : s.vreg(frozen));
}

void select_intrinsic(Selector& s, Value value) {
  unsupported("the intrinsic '", s.source.module()[s[value].global()].name, "' on Hexagon");
}

void select_vector(Selector&, Value) { internal_error("a vector survived legalisation"); }
VReg materialize_vector(Selector&, Value) { internal_error("a vector survived legalisation"); }

}  // namespace lathe::hexagon
