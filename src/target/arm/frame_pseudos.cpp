// Expands the pseudo-instructions of instructions_frame.def.
#include <algorithm>

#include "support/error.h"
#include "target/arm/frame_builder.h"

namespace lathe::arm {
namespace {

using ir::RmwOp;

// The buffer of __builtin_setjmp. The front end fills in the frame and stack pointers.
enum JumpBuffer : i32 { saved_frame = 0, saved_label = 4, saved_stack = 8, saved_base = 12 };

// By the logarithm of the size.
constexpr machine::Opcode exclusive_loads[] = {LDREXB, LDREXH, LDREX};
constexpr machine::Opcode exclusive_stores[] = {STREXB, STREXH, STREX};

machine::Opcode combiner(RmwOp op) {
  switch (op) {
    case RmwOp::add: return ADDrr;
    case RmwOp::sub: return SUBrr;
    case RmwOp::bit_and:
    case RmwOp::nand: return ANDrr;
    case RmwOp::bit_or: return ORRrr;
    case RmwOp::bit_xor: return EORrr;
    default: internal_error("an atomicrmw that ARM does not have");
  }
}

}  // namespace

void FrameBuilder::expand(const Inst& inst) {
  if (inst.opcode == INLINEASM) return out_.push_back(inst);
  operands_.clear();
  operands_.append(function_.operands(inst));
  const Span<const Operand> given = operands_;
  switch (inst.opcode) {
    case LOAD_QUAD:
    case STORE_QUAD: return access(inst.opcode, given[0], location_of(given[1], given[2].number()));
    case QUAD_FROM_CORE:
      emit(VMOVDRR, given[0].reg, given[1].reg, given[2].reg);
      return emit(VMOVDRR, static_cast<Reg>(given[0].reg + double_width), given[3].reg, given[4].reg);
    case DYNAMIC_ALLOCA: return expand_alloca(given[0].reg, given[1].reg, given[2].number());
    case STACK_RESTORE: return move(sp, given[0].reg);
    case BUILTIN_SETJMP: return expand_setjmp();
    case BUILTIN_LONGJMP: return expand_longjmp();
    case ATOMIC_UPDATE: return expand_update(given);
    case ATOMIC_EXCHANGE: return expand_exchange(given);
    case ATOMIC_EXCHANGE_PAIR: return expand_pair_exchange(given);
    default: internal_error("no expansion for ", function_.info(inst).name);
  }
}

// The stack.

// The new block takes the place of the outgoing arguments, which move down.
void FrameBuilder::expand_alloca(Reg result, Reg size, i32 align_log2) {
  emit(SUBrr, result, sp, size);
  add(result, result, layout_.outgoing_size);
  emit(BFC, result, result, 0, std::max<i32>(align_log2, floor_log2(stack_alignment)));
  add(result, result, -layout_.outgoing_size);
  move(sp, result);
  add(result, result, layout_.outgoing_size);
}

// A longjmp comes back to the last store, with 1 in r0, and with r1 and r12 as they were.
void FrameBuilder::expand_setjmp() {
  emit(MOVi, r0, 0);
  emit(STRi, base_pointer, r1, i32{saved_base});
  emit(MOVr, r12, pc);
  is_thumb_ ? emit(ADDri, r12, r12, 3) : emit(NOP);
  emit(STRi, r12, r1, i32{saved_label});
}

// The setjmp may be in either mode.
void FrameBuilder::expand_longjmp() {
  emit(LDRi, r7, r1, i32{saved_frame});
  move(r11, r7);
  emit(LDRi, base_pointer, r1, i32{saved_base});
  emit(LDRi, r12, r1, i32{saved_label});
  emit(LDRi, r0, r1, i32{saved_stack});
  move(sp, r0);
  emit(MOVi, r0, 1);
  emit(BX, r12);
}

// Atomics.

void FrameBuilder::expand_update(Span<const Operand> operands) {
  const Reg old = operands[0].reg;
  const Reg address = operands[3].reg;
  const u32 size_log2 = floor_log2(operands[4].value);
  const auto op = static_cast<RmwOp>(operands[6].value);
  const Reg stored = op == RmwOp::xchg ? operands[5].reg : operands[2].reg;
  emit(exclusive_loads[size_log2], old, address);
  if (op != RmwOp::xchg) emit(combiner(op), stored, old, operands[5].reg);
  if (op == RmwOp::nand) emit(MVNr, stored, stored);
  emit(exclusive_stores[size_log2], operands[1].reg, stored, address);
}

void FrameBuilder::expand_exchange(Span<const Operand> operands) {
  const Reg old = operands[0].reg;
  const Reg status = operands[1].reg;
  const Reg address = operands[2].reg;
  const u32 size_log2 = floor_log2(operands[3].value);
  emit(MOVi, status, 0);
  emit(exclusive_loads[size_log2], old, address);
  emit(CMPrr, old, operands[4].reg);
  emit(exclusive_stores[size_log2], status, operands[5].reg, address);
  predicate_last(Condition::eq);
}

void FrameBuilder::expand_pair_exchange(Span<const Operand> operands) {
  const Reg status = operands[2].reg;
  const Reg address = operands[3].reg;
  emit(MOVi, status, 0);
  emit(LDREXD, r0, r1, address);
  emit(CMPrr, r0, operands[4].reg);
  emit(CMPrr_IF, r1, operands[5].reg, predicate(Condition::eq));
  emit(STREXD, status, r2, r3, address);
  predicate_last(Condition::eq);
}

}  // namespace lathe::arm
