// Expands the pseudo-instructions of instructions_frame.def.
#include <algorithm>

#include "target/x86_64/call_fixup.h"
#include "target/x86_64/frame_builder.h"

namespace lathe::x86_64 {
namespace {

// The words of a __builtin_setjmp buffer. The front end stores the first and the last.
constexpr i32 saved_frame_pointer = 0;
constexpr i32 resume_address = 8;
constexpr i32 saved_stack_pointer = 16;

}  // namespace

void FrameBuilder::expand(const Inst& inst) {
  const machine::Function::Operands operands = function_.operands(inst);
  switch (inst.opcode) {
    case CALL_AND_FIX_UP: return expand_call(inst);
    case TLS_GET_ADDRESS: return expand_tls_call(operands[1]);
    case DYNAMIC_ALLOCA: return expand_alloca(operands[0].reg, operands[1].reg, operands[2].number());
    case STACK_RESTORE: return emit(MOV64rr, rsp, operands[0].reg);
    case BUILTIN_SETJMP: return expand_setjmp(operands[1].reg);
    case BUILTIN_LONGJMP: return expand_longjmp(operands[0].reg);
    default: return copy(inst);  // Inline assembly, which the encoder expands.
  }
}

void FrameBuilder::expand_call(const Inst& inst) {
  const machine::Function::Operands own = function_.operands(inst).last(CallFixup::operand_count);
  const auto fixup = std::bit_cast<CallFixup>(function_.immediate(own[1]));
  copy({static_cast<Opcode>(own[0].number()), static_cast<u16>(inst.operand_count - own.size()), inst.first_operand,
        inst.location});

  if (const i32 popped = fixup.bytes_popped; popped != 0) {
    const i64 depth = layout_.pushes_end + layout_.allocation;
    if (!layout_.has_frame_pointer) unwind(Unwind::cfa_offset, machine::no_reg, depth - popped);
    emit(SUB64ri, rsp, rsp, popped);
    if (!layout_.has_frame_pointer) unwind(Unwind::cfa_offset, machine::no_reg, depth);
  }
  for (const Reg reg : {rax, rcx, rdx})
    if (fixup.booleans >> reg & 1) emit(AND32ri, reg, reg, 1);
  Reg result = ResultPlacer::first_x87;
  for (const machine::RegClass reg_class : fixup.x87_classes) {
    if (reg_class == any) break;
    const Address scratch = slot_address(ir::SlotId(own[2].value));
    emit(reg_class == fpr32 ? ST_FP32m : reg_class == fpr64 ? ST_FP64m : ST_FP80m, scratch);
    emit(moves_for(reg_class, features_).load, result++, scratch);
  }
}

// The prefixes pad the general dynamic sequence to the 16 bytes that a linker needs to rewrite it.
void FrameBuilder::expand_tls_call(Operand variable) {
  const bool is_padded = variable.detail == tls_gd;
  if (is_padded) emit(TLS_PADDING);
  emit(LEA64r, rdi, Address{variable});
  if (is_padded)
    for (const Opcode prefix : {TLS_PADDING, TLS_PADDING, REX64_PREFIX}) emit(prefix);
  Operand routine = function_.make_external("__tls_get_addr");
  routine.detail = plt;
  emit(CALL, routine);
}

// The area for outgoing arguments moves down with %rsp, and the new block takes its place.
void FrameBuilder::expand_alloca(Reg result, Reg size, i32 alignment) {
  const i64 outgoing = layout_.outgoing_size;
  auto add_outgoing = [&](Reg to, Reg from, i64 sign) {
    if (outgoing != 0) return emit(LEA64r, to, offset_from(from, sign * outgoing));
    if (to != from) emit(MOV64rr, to, from);
  };
  add_outgoing(result, rsp, 1);
  emit(SUB64rr, result, result, size);
  emit(AND64ri, result, result, -std::max<i32>(alignment, needs_.call_alignment));
  if (!probes()) return add_outgoing(rsp, result, -1);
  add_outgoing(result, result, -1);
  probe_down_to(result);
  add_outgoing(result, result, 1);
}

void FrameBuilder::expand_setjmp(Reg buffer) {
  const BlockId resumed = new_block();
  const BlockId done = new_block();
  emit(LEA64r, rax, Address{Operand::block(resumed)});
  emit(MOV64mr, offset_from(buffer, resume_address), rax);
  emit(MOV32r0, rax);
  emit(JMP, Operand::block(done));

  continue_in(resumed, {done, resumed});
  if (const Reg base = needs_.base_pointer; base != machine::no_reg) {
    emit(LEA64r, base, offset_from(rbp, -static_cast<i64>(layout_.pushed.size() * word_size + layout_.allocation)));
    emit(AND64ri, base, base, -static_cast<i32>(needs_.realignment));
  }
  emit(MOV32ri, rax, 1);
  continue_in(done, {done});
}

void FrameBuilder::expand_longjmp(Reg buffer) {
  emit(MOV64rm, rcx, offset_from(buffer, resume_address));
  emit(MOV64rm, rbp, offset_from(buffer, saved_frame_pointer));
  emit(MOV64rm, rsp, offset_from(buffer, saved_stack_pointer));
  emit(JMP64r, rcx);
  continue_in(new_block(), {});
}

}  // namespace lathe::x86_64
