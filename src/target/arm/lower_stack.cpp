// Selects the operations that look at the stack or move it. Those that depend on the frame's final shape become
// pseudo-instructions, which frame_pseudos.cpp expands.
#include "support/error.h"
#include "target/arm/call_state.h"

namespace lathe::arm {
namespace {

// The frame pointer points at the caller's, which is followed by the return address.
VReg frame_address(Selector& s, u32 depth) {
  s.function.frame.needs_frame_pointer = true;
  VReg frame = s.compute(gpr, MOVr, Operand::physical(frame_pointer(s.subtarget)));
  for (u32 i = 0; i < depth; ++i) frame = s.compute(gpr, LDRi, frame, 0);
  return frame;
}

// lr is the first register that the prologue saves.
Address return_address_slot(Selector& s, u32 depth) {
  if (depth > 0) return {Operand::use(frame_address(s, depth)), word_size};
  s.function.frame.has_calls = true;
  return incoming_address(s, -static_cast<i32>((s.call_state->request.pushed_arguments + 1) * word_size));
}

void lower_setjmp(Selector& s, Value buffer) {
  s.function.frame.has_calls = true;
  const machine::RegSet all = s.has(Feature::vfp2) ? general_registers | float_registers : general_registers;
  s.produce(BUILTIN_SETJMP, buffer, s.function.make_clobbers(all));
}

}  // namespace

void lower_stack_operation(Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  switch (inst.op()) {
    case ir::Op::dynamic_alloca: return s.produce(DYNAMIC_ALLOCA, zero_extended(s, inst[0]), inst.payload());
    case ir::Op::stack_save: return s.produce(MOVr, Operand::physical(sp));
    case ir::Op::stack_restore: return s.emit(STACK_RESTORE, inst[0]);
    case ir::Op::frame_address: return s.alias(value, frame_address(s, inst.payload()));
    case ir::Op::return_address: return s.produce(LDRi, return_address_slot(s, inst.payload()));
    case ir::Op::return_address_slot: return s.produce(ADDri, return_address_slot(s, 0));
    case ir::Op::builtin_setjmp: return lower_setjmp(s, inst[0]);
    case ir::Op::builtin_longjmp: return s.emit(BUILTIN_LONGJMP, inst[0]);
    default: internal_error("not a stack operation: ", inst.op());
  }
}

}  // namespace lathe::arm
