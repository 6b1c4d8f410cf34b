// Builds a frame and takes it down again. frame_plan.h has the picture.
//
// The unwind steps are exact at every instruction, so a profiler or a signal handler can walk the stack from anywhere.
// A register that has been popped needs no step: its saved copy is still there, in the red zone.
#include "target/x86_64/frame_builder.h"

namespace lathe::x86_64 {
namespace {

// A guard page stops only those who touch it, so with probes %rsp never moves further than this untouched.
constexpr i32 page_size = 4096;
constexpr u64 max_unrolled_probes = 4;

}  // namespace

// A probing loop needs a scratch register, and only at the entry is one sure to be free.
bool FrameBuilder::may_shrink_wrap() const {
  return function_.options.optimize && has_frame() && needs_.bytes_popped == 0 && !needs_probes(layout_.allocation);
}

bool FrameBuilder::needs_probes(u64 size) const { return probes() && size + needs_.realignment >= page_size; }

void FrameBuilder::enter_block(machine::FrameState state) {
  const bool starts_in_frame = state == machine::FrameState::present;
  if (starts_in_frame != is_in_frame_) describe_frame(starts_in_frame);
  if (state == machine::FrameState::built) emit_prologue();
  is_in_frame_ = state != machine::FrameState::absent;
}

// Unwind steps follow the order of the code, which need not be the order in which it runs.
void FrameBuilder::describe_frame(bool is_present) {
  i64 depth = word_size;
  auto describe = [&](Reg reg) {
    is_present ? unwind(Unwind::saved_at, reg, -(depth += word_size)) : unwind(Unwind::restored, reg);
  };
  if (layout_.has_frame_pointer) describe(rbp);
  if (is_present && layout_.has_frame_pointer) {
    unwind(Unwind::define_cfa, rbp, depth);
  } else {
    unwind(Unwind::define_cfa, rsp, is_present ? layout_.pushes_end + layout_.allocation : word_size);
  }
  for (const Reg reg : layout_.pushed) describe(reg);
}

void FrameBuilder::emit_prologue() {
  depth_ = word_size;
  cfa_is_from_stack_pointer_ = true;
  if (function_.is_naked()) return;
  add_to_stack_pointer(-i64{needs_.tail_call_growth});
  if (layout_.has_frame_pointer) {
    push(rbp);
    unwind(Unwind::saved_at, rbp, -depth_);
    emit(MOV64rr, rbp, rsp);
    unwind(Unwind::cfa_register, rbp);
    cfa_is_from_stack_pointer_ = false;
  }

  i64 saved_depth = depth_;
  for (const Reg reg : layout_.pushed) push(reg);
  for (const Reg reg : layout_.pushed) unwind(Unwind::saved_at, reg, -(saved_depth += word_size));
  allocate();
  if (needs_.base_pointer != machine::no_reg) emit(MOV64rr, needs_.base_pointer, rsp);
  move_vectors(true);
}

void FrameBuilder::push(Reg reg) {
  emit(PUSH64r, reg);
  note_depth(depth_ + word_size);
}

void FrameBuilder::note_depth(i64 depth) {
  depth_ = depth;
  if (cfa_is_from_stack_pointer_) unwind(Unwind::cfa_offset, machine::no_reg, depth_);
}

void FrameBuilder::add_to_stack_pointer(i64 bytes) {
  if (bytes == 0) return;
  if (!fits_signed(bytes, 31)) {
    emit(LEA64r, rsp, offset_from(rsp, bytes));
  } else if (bytes == 128 || (bytes < 0 && bytes != -128)) {  // -128 fits in a byte, and 128 does not.
    emit(SUB64ri, rsp, rsp, static_cast<i32>(-bytes));
  } else {
    emit(ADD64ri, rsp, rsp, static_cast<i32>(bytes));
  }
  note_depth(depth_ - bytes);
}

void FrameBuilder::allocate() {
  const u64 size = layout_.allocation;
  if (needs_probes(size)) return allocate_with_probes(size);
  if (size == word_size) {
    push(rax);  // Shorter than a subtraction.
  } else {
    add_to_stack_pointer(-size);
  }
  if (needs_.realignment) emit(AND64ri, rsp, rsp, -static_cast<i32>(needs_.realignment));
}

void FrameBuilder::allocate_with_probes(u64 size) {
  if (size <= max_unrolled_probes * page_size && !needs_.realignment) {
    for (; size >= page_size; size -= page_size) {
      add_to_stack_pointer(-page_size);
      emit(MOV64mi, offset_from(rsp, 0), 0);
    }
    return add_to_stack_pointer(-size);
  }

  const Reg target = convention_of(function_.source.signature).scratch;
  emit(LEA64r, target, offset_from(rsp, -size));
  if (needs_.realignment) emit(AND64ri, target, target, -static_cast<i32>(needs_.realignment));
  depth_ += size;
  if (cfa_is_from_stack_pointer_) unwind(Unwind::define_cfa, target, depth_);
  probe_down_to(target);
  if (cfa_is_from_stack_pointer_) unwind(Unwind::cfa_register, rsp);
}

// Moves %rsp down to `target`, and reads a word of each page on the way.
void FrameBuilder::probe_down_to(Reg target) {
  const BlockId loop = new_block();
  const BlockId done = new_block();
  continue_in(loop, {loop});
  emit(TEST64mr, offset_from(rsp, 0), rsp);
  emit(SUB64ri, rsp, rsp, page_size);
  emit(CMP64rr, rsp, target);
  emit(JCC, Operand::block(loop), Condition::a);
  continue_in(done, {loop, done});
  emit(MOV64rr, rsp, target);
  emit(TEST64mr, offset_from(rsp, 0), rsp);
}

// No unwinder restores vector registers on x86-64, so these have no unwind steps.
void FrameBuilder::move_vectors(bool saves) {
  const Moves moves = moves_for(layout_.vector_size == 32 ? vec256 : vec128, features_);
  u32 offset = 0;
  for (const Reg reg : layout_.saved_vectors) {
    const Address address = slot_address(layout_.vector_area, offset);
    if (saves) {
      emit(moves.store, address, reg);
    } else {
      emit(moves.load, reg, address);
    }
    offset += layout_.vector_size;
  }
}

// A return or a tail call. The last operand of a tail call says where its stack arguments begin, from this function's.
void FrameBuilder::emit_exit(const Inst& inst) {
  if (!is_in_frame_ || function_.is_naked()) return copy(inst);
  const bool is_return = inst.opcode == RET;
  const i32 shift = is_return ? 0 : function_.operands(inst).back().number();
  const bool changes_unwinding = has_frame() || shift != 0;
  const bool restores_unwinding = changes_unwinding && !is_last_block_;

  if (restores_unwinding) unwind(Unwind::remember_state);
  emit_epilogue(shift);
  if (!is_return || needs_.bytes_popped == 0) {
    copy(inst);
  } else if (fits_unsigned(needs_.bytes_popped, 16)) {
    emit(RETI, static_cast<i32>(needs_.bytes_popped));
  } else {
    emit(MOV64rm, r11, offset_from(rsp, 0));
    emit(MOV64mr, offset_from(rsp, needs_.bytes_popped), r11);
    emit(ADD64ri, rsp, rsp, static_cast<i32>(needs_.bytes_popped));
    emit(RET);
  }
  if (restores_unwinding) unwind(Unwind::restore_state);
}

void FrameBuilder::emit_epilogue(i32 shift) {
  move_vectors(false);
  cfa_is_from_stack_pointer_ = !layout_.has_frame_pointer;
  depth_ = layout_.pushes_end + layout_.allocation;
  const bool knows_depth =
      !function_.frame.has_dynamic_allocas && !needs_.realignment && needs_.far_pointer == machine::no_reg;
  const bool uses_leave =
      layout_.has_frame_pointer && layout_.pushed.empty() && (layout_.allocation != 0 || !knows_depth);
  if (!uses_leave && knows_depth) add_to_stack_pointer(layout_.allocation);
  if (!uses_leave && !knows_depth) emit(LEA64r, rsp, offset_from(rbp, -i64{layout_.pushed.size() * word_size}));

  depth_ = layout_.pushes_end;
  for (Reg reg = r15 + 1; reg-- > rax;) {
    if (!layout_.pushed.has(reg)) continue;
    emit(POP64r, reg);
    note_depth(depth_ - word_size);
  }
  if (layout_.has_frame_pointer) {
    if (uses_leave) {
      emit(LEAVE);
    } else {
      emit(POP64r, rbp);
    }
    depth_ -= word_size;
    unwind(Unwind::define_cfa, rsp, depth_);
  }
  // This leaves %rsp at the return address, wherever a tail call has moved that, and so the CFA moves with it.
  cfa_is_from_stack_pointer_ = false;
  const i64 rest = i64{needs_.tail_call_growth} + shift;
  add_to_stack_pointer(rest);
  if (depth_ + rest != word_size) unwind(Unwind::cfa_offset, machine::no_reg, word_size);
}

}  // namespace lathe::x86_64
