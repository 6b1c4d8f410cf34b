// Selects calls, invokes and tail calls.
//
// A call is one instruction: its register arguments are fixed uses, its results fixed definitions, and one operand
// lists what it destroys. Stack arguments are stored just before it, to an area at the bottom of the frame that is
// large enough for every call, so %rsp stays still.
//
// A tail call stores them over the function's own stack arguments instead, and jumps after the epilogue.
#include <algorithm>

#include "support/error.h"
#include "target/x86_64/call_fixup.h"
#include "target/x86_64/call_state.h"

namespace lathe::x86_64 {
namespace {

using ir::Op;
using ir::Param;
using machine::Opcode;
using machine::Reg;
using machine::RegSet;

Address moved(Address address, u64 distance) {
  address.displacement += distance;
  return address;
}

// Copies a `byval` argument. It cannot call memcpy, which might need the outgoing area that is being filled.
void copy_bytes(Selector& s, const Address& to, const Address& from, u64 size) {
  constexpr u64 max_unrolled = 256;
  if (size > max_unrolled) {
    const VReg source = s.compute(gpr64, LEA64r, from);
    const VReg destination = s.compute(gpr64, LEA64r, to);
    return s.emit(REP_MOVSB, destination, source, constant(s, size));
  }
  struct Chunk {
    u64 size;
    machine::RegClass reg_class;
    Opcode load;
    Opcode store;
  };
  constexpr Chunk chunks[] = {{16, vec128, MOVUPSrm, MOVUPSmr},
                              {8, gpr64, MOV64rm, MOV64mr},
                              {4, gpr32, MOV32rm, MOV32mr},
                              {2, gpr32, MOVZX32rm16, MOV16mr},
                              {1, gpr32, MOVZX32rm8, MOV8mr}};
  // Each load lies within one that a caller's own stores are likely to have made, so none overlaps another.
  u64 done = 0;
  for (const Chunk& chunk : chunks)
    for (; size - done >= chunk.size; done += chunk.size)
      s.emit(chunk.store, moved(to, done), s.compute(chunk.reg_class, chunk.load, moved(from, done)));
}

class CallBuilder {
 public:
  CallBuilder(Selector& s, Value call)
      : s(s),
        call_(call),
        details_(s.source.call(s[call])),
        signature_(details_.signature),
        convention_(convention_of(signature_)),
        values_(s.source.operands(call)),
        placer_(signature_),
        operands_(s.call_state->operands) {
    operands_.clear();
  }

  void emit_call() {
    const Opcode opcode = add_callee();
    pass_arguments(at(Operand::physical(rsp)));
    count_vector_arguments();
    const CallFixup fixup = define_results();
    operands_.push_back(s.function.make_clobbers(clobbers()));

    note_call(s.function.frame, details_, std::max(placer_.stack_used(), fixup.bytes_popped));
    FrameNeeds& needs = frame_needs(s.function);
    needs.call_alignment = std::max(needs.call_alignment, placer_.stack_alignment());

    if (!fixup.is_needed()) return s.emit_list(opcode, operands_);
    operands_.append({Operand::immediate(opcode), s.function.make_immediate(std::bit_cast<i64>(fixup)),
                      fixup.x87_classes[0] ? Operand::slot(x87_scratch(s)) : Operand()});
    s.emit_list(CALL_AND_FIX_UP, operands_);
  }

  // `shift` is how far the callee's stack arguments begin above this function's.
  void emit_tail_call(i32 shift) {
    const Opcode opcode = add_tail_callee();
    const VReg return_address = shift != 0 ? load_return_address(s) : VReg();
    stage_by_value_arguments();
    pass_arguments(incoming_address(s, shift));
    if (return_address) store_register(s, incoming_address(s, shift - i64{word_size}), return_address);
    if (details_.tail == ir::TailCall::required && signature_.is_variadic) {
      operands_.append(s.call_state->forwarded);
    } else {
      count_vector_arguments();
    }
    // The epilogue restores these, which would undo an argument.
    const RegSet preserved = preserved_registers(s.source.signature);
    if (std::ranges::any_of(operands_, [&](const Operand& use) { return use.is_vreg() && preserved.has(use.reg); }))
      unsupported("musttail with an argument in a register that the calling convention preserves");

    FrameNeeds& needs = frame_needs(s.function);
    if (shift < 0) needs.tail_call_growth = std::max<u32>(needs.tail_call_growth, -shift);
    operands_.push_back(Operand::immediate(shift));
    s.emit_list(opcode, operands_);
  }

 private:
  Value callee() const { return values_.back(); }

  Opcode add_callee() {
    if (const std::optional<Operand> symbol = direct_callee(s, callee())) {
      operands_.push_back(*symbol);
      return CALL;
    }
    if (s.can_sink(callee()) && signature_.params.size() <= 6 && convention_.preserved.has(rbx)) {
      operands_.append(address(s, Memory{callee()}).operands());
      return CALL64m;
    }
    operands_.push_back(s.use(callee()));
    return CALL64r;
  }

  Opcode add_tail_callee() {
    const std::optional<Operand> symbol = direct_callee(s, callee());
    operands_.push_back(symbol ? *symbol : s.use(callee(), convention_.scratch));
    return symbol ? TAILJMP : TAILJMP64r;
  }

  ir::SlotId temporary(u64 size, u64 alignment) {
    return s.function.slots.add({size, std::max<u64>(alignment, word_size)});
  }

  // A `byval` argument of a tail call may come from the very area that the arguments are about to overwrite.
  void stage_by_value_arguments() {
    for (u32 i = 0; i < signature_.params.size(); ++i) {
      const Param& param = signature_.params[i];
      if (!param.has(Param::by_value)) continue;
      const ir::SlotId copy = temporary(param.size, word_size);
      if (!next_staged_) next_staged_ = copy;
      copy_bytes(s, at(copy), at(s.vreg(values_[i])), param.size);
    }
  }

  void pass_arguments(const Address& stack) {
    for (u32 i = 0; i < signature_.params.size(); ++i) {
      const Param& param = signature_.params[i];
      const Value value = values_[i];
      const Place place = placer_.place(param);
      const Address slot = moved(stack, place.offset);
      const ir::SlotId staged(param.has(Param::by_value) && next_staged_ ? next_staged_.index++ : ir::SlotId().index);
      if (s.op(value) == Op::undef && !place.is_indirect) continue;
      if (!place.is_on_stack()) {
        pass_in_register(param, place.reg, argument(param, place, value));
      } else if (param.has(Param::by_value) && !place.is_indirect) {
        copy_bytes(s, slot, staged ? at(staged) : at(s.vreg(value)), param.size);
      } else if (place.is_indirect || !store_immediate(param, slot, value)) {
        store_as(s, place.is_indirect ? ir::types::i64 : param.type, slot, argument(param, place, value));
      }
    }
  }

  bool store_immediate(const Param& param, const Address& slot, Value value) {
    const std::optional<i32> number = param.type.is_float() || param.type.bits() < 32 ? std::nullopt : imm(s, value);
    if (number) s.emit(param.type.bits() == 32 ? MOV32mi : MOV64mi, slot, *number);
    return number.has_value();
  }

  // The caller extends a narrow integer to 32 bits if the signature asks.
  VReg argument(const Param& param, const Place& place, Value value) {
    if (place.is_indirect) return address_of_copy(param, value);
    if (!param.type.is_integer() || param.type.bits() >= 32) return s.vreg(value);
    if (param.has(Param::zero_extend)) return zero_extended(s, value);
    return param.has(Param::sign_extend) ? sign_extended(s, value) : s.vreg(value);
  }

  VReg address_of_copy(const Param& param, Value value) {
    const bool is_by_value = param.has(Param::by_value);
    const u64 size = is_by_value ? param.size : std::bit_ceil(param.type.store_size());
    const ir::SlotId copy = temporary(size, is_by_value ? std::max<u64>(u64{1} << param.align_log2, 16) : size);
    if (is_by_value) {
      copy_bytes(s, at(copy), at(s.vreg(value)), size);
    } else {
      store_as(s, param.type, at(copy), s.vreg(value));
    }
    return s.recipe(gpr64, LEA64r, at(copy));
  }

  void pass_in_register(const Param& param, Reg reg, VReg value) {
    operands_.push_back(Operand::use(value, reg));
    // Microsoft's "Varargs": the callee may look for a floating-point argument in either register of its position.
    if (convention_.is_windows && signature_.is_variadic && vector_registers.has(reg) && param.type.is_float())
      operands_.push_back(
          Operand::use(s.compute(gpr64, MOVPQIto64rr, value), convention_.integer_arguments[reg - xmm0]));
  }

  // psABI, "Variable Argument Lists": %al bounds the number of vector registers that hold arguments.
  void count_vector_arguments() {
    if (!signature_.is_variadic || convention_.is_windows) return;
    operands_.push_back(Operand::use(constant(s, placer_.vectors_used()), rax));
  }

  CallFixup define_results() {
    CallFixup fixup{.bytes_popped = placer_.bytes_popped()};
    ResultPlacer placer;
    for (u32 i = 0; i < signature_.results.size(); ++i) {
      const Param& result = signature_.results[i];
      const Value value = result_of(s, call_, i);
      const Reg reg = placer.place(result.type);
      if (reg >= ResultPlacer::first_x87) {
        fixup.x87_classes[reg - ResultPlacer::first_x87] =
            s.class_of(result.type);  // Wanted or not, it must be popped.
      } else if (!s.is_demanded(value)) {
        continue;
      }
      if (result.type == ir::types::i1 && !result.has(Param::zero_extend)) fixup.booleans |= 1 << reg;
      operands_.push_back(s.define(value, reg));
    }
    return fixup;
  }

  // A callee that preserves a vector register may keep only its low half, and a PLT stub may use %r11.
  RegSet clobbers() const {
    RegSet preserved = convention_.preserved;
    if (preserved != callee_saved_registers) {
      preserved = preserved_registers(signature_) - RegSet{r11};
      if (s.has(Feature::avx)) preserved -= vector_registers;
      if (s.op(call_) == Op::invoke) preserved &= callee_saved_registers;  // All that the unwinder restores.
    }
    return (general_registers | vector_registers) - preserved - RegSet{rsp};
  }

  Selector& s;
  Value call_;
  const ir::Call& details_;
  const ir::Signature& signature_;
  const Convention& convention_;
  Span<const Value> values_;
  ArgumentPlacer placer_;
  Vec<Operand>& operands_;
  ir::SlotId next_staged_;  // The staged copies are in consecutive slots.
};

// A result on the x87 stack must be popped, even if it is not wanted.
bool leaves_unwanted_x87(const Selector& s, Value ret, const ir::Signature& callee) {
  ResultPlacer placer;
  return s.source.operands(ret).empty() && std::ranges::any_of(callee.results, [&](const Param& result) {
           return placer.place(result.type) >= ResultPlacer::first_x87;
         });
}

// Whether the callee will return this function's `sret` address for it.
bool returns_same_address(const Selector& s, Value call) {
  const u32 own = s.call_state->struct_return;
  const Span<const Param> params = s.source.call(s[call]).signature.params;
  return own == CallState::no_parameter || (own < params.size() && params[own].has(Param::struct_return) &&
                                            s.source.operands(call)[own] == s.argument(own));
}

bool may_jump(const Selector& s, Value ret, Value call, const ArgumentPlacer& placed) {
  const ir::Call& details = s.source.call(s[call]);
  const Convention& own = convention_of(s.source.signature);
  const Convention& other = convention_of(details.signature);
  if (!is_in_tail_position(s, call, ret)) return false;
  if (!(own.preserved - (callee_saved_registers & other.preserved)).empty()) return false;
  if (leaves_unwanted_x87(s, ret, details.signature) || !returns_same_address(s, call)) return false;
  // Between two `tailcc` functions a tail call is a promise, and not an optimisation.
  if (placed.bytes_popped() || s.call_state->placer.bytes_popped())
    return placed.bytes_popped() && s.call_state->placer.bytes_popped();
  return s.is_optimizing() && placed.stack_used() == 0 &&
         (other.preserved == own.preserved || other.preserved.has(rbx));
}

}  // namespace

void lower_call(Selector& s, Value call) { CallBuilder(s, call).emit_call(); }

bool try_tail_call(Selector& s, Value ret) {
  const CallState& state = *s.call_state;
  const Value call = s.is_optimizing() || state.overwrites_arguments ? call_before(s, ret) : Value();
  if (!call) return false;

  const ir::Call& details = s.source.call(s[call]);
  ArgumentPlacer placed(details.signature);
  bool needs_copies = false;
  for (const Param& param : details.signature.params) needs_copies |= placed.place(param).is_indirect;
  if (details.tail != ir::TailCall::required) {
    if (!may_jump(s, ret, call, placed)) return false;
  } else if (needs_copies || (!placed.bytes_popped() && placed.stack_used() > state.placer.stack_used())) {
    unsupported("a musttail call whose arguments do not fit where the function's own came in");
  }

  s.claim(call);
  s.location = s.source.locations[call];
  CallBuilder(s, call).emit_tail_call(state.placer.bytes_popped() - placed.bytes_popped());
  return true;
}

}  // namespace lathe::x86_64
