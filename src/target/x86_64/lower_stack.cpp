// Selects the operations that look at the stack or move it. Those that depend on the frame's final shape become
// pseudo-instructions, which frame_pseudos.cpp expands.
#include "support/error.h"
#include "target/x86_64/call_state.h"

namespace lathe::x86_64 {
namespace {

// Follows the chain of saved frame pointers.
VReg frame_address(Selector& s, u32 depth) {
  s.function.frame.needs_frame_pointer = true;
  VReg frame = s.compute(gpr64, MOV64rr, Operand::physical(rbp));
  for (u32 i = 0; i < depth; ++i) frame = s.compute(gpr64, MOV64rm, at(frame));
  return frame;
}

VReg return_address(Selector& s, u32 depth) {
  return depth == 0 ? load_return_address(s) : s.compute(gpr64, MOV64rm, at(frame_address(s, depth), word_size));
}

}  // namespace

void lower_stack_operation(Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  switch (inst.op()) {
    case ir::Op::dynamic_alloca: return s.produce(DYNAMIC_ALLOCA, inst[0], 1 << inst.payload());
    case ir::Op::stack_save: return s.produce(MOV64rr, Operand::physical(rsp));
    case ir::Op::stack_restore: return s.emit(STACK_RESTORE, inst[0]);
    case ir::Op::frame_address: return s.alias(value, frame_address(s, inst.payload()));
    case ir::Op::return_address: return s.alias(value, return_address(s, inst.payload()));
    case ir::Op::return_address_slot: return s.produce(LEA64r, incoming_address(s, -i64{word_size}));
    case ir::Op::builtin_setjmp: s.function.frame.has_calls = true; return s.produce(BUILTIN_SETJMP, inst[0]);
    case ir::Op::builtin_longjmp: return s.emit(BUILTIN_LONGJMP, inst[0]);
    default: internal_error("not a stack operation: ", inst.op());
  }
}

}  // namespace lathe::x86_64
