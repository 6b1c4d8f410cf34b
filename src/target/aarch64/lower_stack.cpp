// Selects the operations that look at the stack or move it, and those on threads.
//
// A linker recognises each model of thread-local storage by its relocations, and rewrites it when a cheaper one will
// do. Both dynamic models go through a descriptor.

#include "machine/calls.h"
#include "target/aarch64/selector.h"

namespace lathe::aarch64 {
namespace {

using ir::Op;
using ir::TlsModel;

// A frame pointer points at its record: the caller's frame pointer, and the return address.
constexpr i32 return_address_offset = 8;

VReg frame_address(Selector& s, u32 depth) {
  s.function.frame.needs_frame_pointer = true;
  VReg frame = s.compute(gpr, MOVX, Operand::physical(frame_pointer));
  for (u32 i = 0; i < depth; ++i) frame = s.compute(gpr, LDRX, at(frame));
  return frame;
}

VReg thread_pointer(Selector& s) { return s.compute(gpr, MRS, tpidr_el0); }

void lower_tls_address(Selector& s, Value value) {
  const ir::GlobalId id = s[value].global();
  const Operand variable = Operand::of(machine::OperandKind::global, id.index);
  const TlsModel model = tls_model(s, id);
  if (model == TlsModel::local_exec) {
    const VReg high = s.compute(gpr, ADD_LOW, thread_pointer(s), modified(variable, tprel_hi12), 0);
    return s.produce(ADD_LOW, high, modified(variable, tprel_lo12_nc), 0);
  }
  VReg offset;
  if (model == TlsModel::initial_exec) {
    const VReg page = s.compute(gpr, ADRP, modified(variable, gottprel), 0);
    offset = s.compute(gpr, LDRX, Address{Operand::use(page), modified(variable, gottprel_lo12)});
  } else {
    s.function.frame.has_calls = true;
    offset = s.compute(gpr, TLS_OFFSET, variable);
  }
  s.produce(ADDXrr, thread_pointer(s), offset);
}

}  // namespace

void lower_stack_operation(Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  switch (inst.op()) {
    case Op::dynamic_alloca: {
      const bool is_word = s.type(inst[0]) == ir::types::i32;
      return s.produce(DYNAMIC_ALLOCA, is_word ? s.compute(gpr, MOVW, inst[0]) : zero_extended(s, inst[0]),
                       inst.payload());
    }
    case Op::stack_save: return s.produce(ADDXri, Operand::physical(sp), 0);
    case Op::stack_restore: return s.emit(STACK_RESTORE, inst[0]);
    case Op::frame_address: return s.alias(value, frame_address(s, inst.payload()));
    case Op::return_address: return s.produce(LDRX, at(frame_address(s, inst.payload()), return_address_offset));
    case Op::return_address_slot: return s.produce(ADDXri, frame_address(s, 0), return_address_offset);
    default: unsupported("__builtin_setjmp and __builtin_longjmp on AArch64");
  }
}

void lower_thread_local(Selector& s, Value value) {
  if (s.op(value) == Op::thread_pointer) return s.produce(MRS, tpidr_el0);
  if (s.op(value) == Op::tls_address) return lower_tls_address(s, value);
  s.produce(LDRX, at(symbol_register(s, s.function.make_external("__stack_chk_guard"))));
}

}  // namespace lathe::aarch64
