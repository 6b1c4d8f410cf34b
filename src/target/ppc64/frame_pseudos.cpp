// Expands the pseudo-instructions of instructions_frame.def. Their loops are short, and stay within their block.
#include <algorithm>

#include "support/error.h"
#include "target/ppc64/constants.h"
#include "target/ppc64/frame_builder.h"
#include "target/ppc64/modifier.h"

namespace lathe::ppc64 {
namespace {

// The buffer of __builtin_setjmp. The front end fills in the frame and stack pointers.
enum JumpBuffer : i32 { saved_frame = 0, saved_label = 8, saved_stack = 16, saved_toc = 24, saved_base = 32 };
// A function's descriptor, under ELFv1 and on AIX.
enum Descriptor : i32 { descriptor_code = 0, descriptor_toc = 8, descriptor_environment = 16 };

}  // namespace

void FrameBuilder::expand(const Inst& inst) {
  if (inst.opcode == INLINEASM) return out_.push_back(inst);
  const bool loads_cell = abi_ == Abi::aix && inst.opcode == LOAD_ADDRESS;
  if (!loads_cell && expand_constant(function_, inst, out_)) return;
  operands_.clear();
  operands_.append(function_.operands(inst));
  const Span<const Operand> given = operands_;
  switch (inst.opcode) {
    case LOAD_ADDRESS: return expand_cell_load(given[0].reg, given[1], given[2].number());
    case CALL: return expand_call(given);
    case TLS_GET_ADDRESS: return expand_tls_call(given[1]);
    case COPY_DOUBLEWORDS: return expand_copy(given[0].reg, given[1].reg, given[2].reg, given[3].number());
    case DYNAMIC_ALLOCA: return expand_alloca(given[0].reg, given[1].reg, given[2].number());
    case STACK_RESTORE:
      load(r0, {r1, 0});
      store(r0, {given[0].reg, 0});
      return move(r1, given[0].reg);
    case BUILTIN_SETJMP: return expand_setjmp();
    case BUILTIN_LONGJMP: return expand_longjmp();
    case ATOMIC_UPDATE:
    case ATOMIC_EXCHANGE: return expand_atomic(inst.opcode, given);
    default: internal_error("no expansion for ", function_.info(inst).name);
  }
}

void FrameBuilder::expand_cell_load(Reg result, Operand symbol, i32 offset) {
  const Modifier whole = symbol.detail == aix_module_cell ? aix_module_cell : aix_cell;
  if (function_.options.code_model == emit::CodeModel::small) {
    emit(LD, result, r2, modified(symbol, whole));
  } else {
    emit(ADDIS, result, r2, modified(symbol, static_cast<Modifier>(whole + 1)));
    emit(LD, result, result, modified(symbol, static_cast<Modifier>(whole + 2)));
  }
  if (offset != 0) emit(ADDI, result, result, offset);
}

// Calls.

void FrameBuilder::expand_call(Span<const Operand> operands) {
  if (operands[0].is_symbol()) {
    emit(operands[1].number() ? BL_NOP : BL, operands[0]);
  } else {
    call_through_r12(std::any_of(operands.begin(), operands.end(), [](const Operand& use) { return use.reg == r11; }));
  }
  for (const Operand& result : operands) {
    if (!result.is_vreg() || !condition_bits.has(result.reg)) continue;
    emit(ANDI_DOT, r0, static_cast<Reg>(r3 + (result.reg - cr5_lt)), 1);
    move(result.reg, cr0_gt);
  }
}

// The unwinder restores r2 only if it finds this very load at the return address.
void FrameBuilder::call_through_r12(bool has_static_chain) {
  const Location toc_slot{r1, toc_save_offset(abi_)};
  store(r2, toc_slot);
  if (abi_ != Abi::elf_v2) {
    load(r0, {r12, descriptor_code});
    if (!has_static_chain) load(r11, {r12, descriptor_environment});
    emit(MTCTR, r0);
    load(r2, {r12, descriptor_toc});
  } else {
    emit(MTCTR, r12);
  }
  emit(BCTRL);
  load(r2, toc_slot);
}

void FrameBuilder::expand_tls_call(Operand variable) {
  const bool is_general = variable.detail == tlsgd_marker;
  emit(ADDIS, r3, r2, modified(variable, is_general ? got_tlsgd_ha : got_tlsld_ha));
  emit(ADDI, r3, r3, modified(variable, is_general ? got_tlsgd_lo : got_tlsld_lo));
  emit(BL_TLS, function_.make_external("__tls_get_addr"), variable);
}

void FrameBuilder::expand_copy(Reg counter, Reg to, Reg from, i32 size) {
  load_immediate(counter, size);
  const u32 loop = out_.size();
  emit(ADDIC_DOT, counter, counter, -i32{doubleword});
  emit(LDX, r0, from, counter);
  emit(STDX, r0, to, counter);
  emit(BF_BY, cr0_eq, distance_to(loop));
}

// The stack.

// The new block takes the place of the outgoing areas, which move down.
void FrameBuilder::expand_alloca(Reg result, Reg size, i32 align_log2) {
  emit(SUBF, result, size, r1);
  access(ADDI, result, {result, layout_.outgoing_size});
  emit(RLDICR, result, result, 0, 63 - std::max<i32>(align_log2, floor_log2(stack_alignment)));
  access(ADDI, result, {result, -layout_.outgoing_size});
  emit(SUBF, result, r1, result);
  load(r0, {r1, 0});
  grow_stack(result);
  access(ADDI, result, {r1, layout_.outgoing_size});
}

void FrameBuilder::expand_setjmp() {
  store(r2, {r3, saved_toc});
  store(base_pointer, {r3, saved_base});
  emit(BCL_NEXT);
  const u32 here = out_.size();
  emit(MFLR, r4);
  emit(ADDI, r4, r4, 5 * 4);
  store(r4, {r3, saved_label});
  emit(LI, r3, 0);
  emit(B_BY, distance_to(here + 6));
  emit(LI, r3, 1);
}

void FrameBuilder::expand_longjmp() {
  load(r0, {r3, saved_label});
  emit(MTCTR, r0);
  load(frame_pointer, {r3, saved_frame});
  load(base_pointer, {r3, saved_base});
  load(r2, {r3, saved_toc});
  load(r1, {r3, saved_stack});
  emit(BCTR);
}

// Atomics.

void FrameBuilder::expand_atomic(Opcode opcode, Span<const Operand> operands) {
  constexpr Opcode loads[] = {LBARX, LHARX, LWARX, LDARX};
  constexpr Opcode stores[] = {STBCX_DOT, STHCX_DOT, STWCX_DOT, STDCX_DOT};
  const Reg old = operands[0].reg;
  const Reg address = operands[1].reg;
  const u32 size = operands[2].number();
  const bool is_masked = operands.size() > 5;

  const u32 loop = out_.size();
  emit(loads[floor_log2(size)], old, r0, address);
  Reg stored = operands[3].reg;
  if (opcode == ATOMIC_EXCHANGE) {
    if (is_masked) emit(AND, r0, old, operands[5].reg);
    emit(size == doubleword ? CMPD : CMPW, is_masked ? Reg{r0} : old, operands[3].reg);
    emit(BF_BY, cr0_eq, distance_to(out_.size() + (is_masked ? 6 : 3)));
    stored = operands[4].reg;
  } else if (const Opcode combine = operands[4].number(); combine != MR) {
    emit(combine, r0, stored, old);
    stored = r0;
  }
  if (is_masked) {
    emit(XOR, r0, stored, old);
    emit(AND, r0, r0, operands[5].reg);
    emit(XOR, r0, r0, old);
    stored = r0;
  }
  emit(stores[floor_log2(size)], stored, r0, address);
  emit(BF_BY, cr0_eq, distance_to(loop));
}

}  // namespace lathe::ppc64
