// Selects the operations that look at the stack or move it. Those that depend on the frame's final shape become
// pseudo-instructions, which frame_pseudos.cpp expands.
#include "support/error.h"
#include "target/ppc64/call_state.h"
#include "target/ppc64/frame_plan.h"

namespace lathe::ppc64 {
namespace {

// Follows the back chain. A function that makes calls has a frame, and saves its return address.
VReg frame_address(Selector& s, u32 depth) {
  s.function.frame.has_calls = true;
  s.function.frame.needs_frame_pointer |= depth == 0;
  VReg frame = s.compute(gpr, MR, Operand::physical(depth == 0 ? frame_pointer : machine::Reg{r1}));
  for (u32 i = 0; i < depth; ++i) frame = s.compute(gpr, LD, at(frame));
  return frame;
}

// A function keeps it in its caller's frame.
Address return_address_slot(Selector& s, u32 depth) {
  if (depth > 0) return at(frame_address(s, depth + 1), link_save_offset);
  s.function.frame.has_calls = true;
  return incoming_address(s, link_save_offset - linkage_size(s.abi()));
}

}  // namespace

void lower_stack_operation(Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  switch (inst.op()) {
    case ir::Op::dynamic_alloca: return s.produce(DYNAMIC_ALLOCA, zero_extended(s, inst[0]), inst.payload());
    case ir::Op::stack_save: return s.produce(MR, Operand::physical(r1));
    case ir::Op::stack_restore: return s.emit(STACK_RESTORE, inst[0]);
    case ir::Op::frame_address: return s.alias(value, frame_address(s, inst.payload()));
    case ir::Op::return_address: return s.produce(LD, return_address_slot(s, inst.payload()));
    case ir::Op::return_address_slot: return s.produce(ADDI, return_address_slot(s, 0));
    case ir::Op::builtin_setjmp:
      s.function.frame.has_calls = true;
      return s.produce(BUILTIN_SETJMP, inst[0], s.function.make_clobbers(call_clobbers | callee_saved_registers));
    case ir::Op::builtin_longjmp: return s.emit(BUILTIN_LONGJMP, inst[0]);
    default: internal_error("not a stack operation: ", inst.op());
  }
}

}  // namespace lathe::ppc64
