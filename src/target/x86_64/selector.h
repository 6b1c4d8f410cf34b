// Instruction selection for x86-64: the context that its rules and lowering functions share, and their entry points.
//
// With AVX, `emit` and its relatives replace an SSE opcode by its VEX twin (the row named V<name> that takes the same
// operands), so rules name only the SSE form.
#pragma once

#include <optional>

#include "machine/selector.h"
#include "machine/target.h"
#include "target/x86_64/address.h"
#include "target/x86_64/features.h"
#include "target/x86_64/registers.h"

namespace lathe::x86_64 {

using ir::Value;
using machine::Operand;
using machine::VReg;

struct CallState;  // What the lowering of the entry, calls and returns keeps for one function.

class Selector final : public machine::Selector {
 public:
  Selector(machine::Function& function, Features features);

  bool has(Feature feature) const { return features.has(feature); }
  bool is_optimizing() const { return function.options.optimize; }
  bool is_pic() const { return function.options.relocation_model == emit::RelocationModel::pic; }
  emit::CodeModel code_model() const { return function.options.code_model; }

  machine::RegClass class_of(ir::Type type) const override;
  void jump(ir::BlockId target) override;
  void jump_if(Condition condition, ir::BlockId target);

  const Features features;
  CallState* call_state = nullptr;
  IdVec<Value, bool> clean_phis;  // Which have zeros above their value. Worked out when first asked.
  struct Twins {
    Value earlier;
    Value later;
  };
  Vec<Twins> waiting;  // Instructions that have left their work to an earlier one.
  u32 flag_reads = 0;  // How many conditional moves and sets have been emitted.

 private:
  void select(Value value) override;
  void select_entry() override;
  VReg materialize(Value leaf) override;
  void jump_indirect(VReg address) override;
  void jump_if_label(VReg address, u32 label, ir::BlockId target) override;
};

class InstructionSelector final : public machine::InstructionSelector {
 public:
  explicit InstructionSelector(Features features) : features_(features) {}
  void select(machine::Function& function) const override;

 private:
  Features features_;
};

// Addresses: select_address.cpp. All may emit code, which leaves the flags alone.

// The memory operand for `pointer + offset`, with as much of the pointer's arithmetic as fits.
Address address(Selector& s, Value pointer, i32 offset = 0);
// Of a pool constant, jump table or label, or of a global or library symbol by way of the GOT if need be.
Address symbol_address(Selector& s, Operand symbol);
Address pool_address(Selector& s, Span<const u8> bytes, u32 alignment);
// Whether a global or library symbol is known to be in the same executable or shared object as this code.
bool binds_locally(const Selector& s, Operand symbol);
VReg materialize_address(Selector& s, Value leaf);
// What a direct call names, with its modifier. Nothing if the call must go through a register.
std::optional<Operand> direct_callee(Selector& s, Value callee);

// Operands: select_operand.cpp.

// A value that an instruction can read from memory: a load that may sink, or a scalar floating-point constant.
struct Memory {
  Value value;
};
std::optional<Memory> mem(const Selector& s, Value value);
Address address(Selector& s, Memory memory);
// An integer constant that fits in 32 bits, sign-extended. An i1 is 0 or 1.
std::optional<i32> imm(const Selector& s, Value value);
VReg constant(Selector& s, u64 bits);  // In a general register.
// An i1, i8, i16 or i32 with zeros up to bit 63, or with copies of its sign up to bit 31.
VReg zero_extended(Selector& s, Value value);
VReg sign_extended(Selector& s, Value value);

// Comparisons: select_compare.cpp.

// Sets the flags so that the condition returned holds when the i1 is true. Emit their reader next.
Condition set_flags(Selector& s, Value condition);
// Selects a `select` with a scalar condition as a branch, which suits any type.
void select_by_branch(Selector& s, Value select);

// The calling convention, the stack, threads and the x87. Each selects one instruction.

void begin_function(Selector& s);           // Before anything is selected.
void lower_entry(Selector& s);              // After everything else, so it knows which arguments are demanded.
void finish_function(Selector& s);          // Sets `frame.reserved`.
void lower_call(Selector& s, Value value);  // call, invoke
void lower_return(Selector& s, Value value);
void lower_exception(Selector& s, Value value);  // landing_pad, eh_type_id
void lower_variadic(Selector& s, Value value);   // va_start, va_copy, va_arg
// dynamic_alloca, stack_save, stack_restore, frame_address, return_address, return_address_slot, builtin_setjmp,
// builtin_longjmp
void lower_stack_operation(Selector& s, Value value);
void lower_thread_local(Selector& s, Value value);  // tls_address, thread_pointer
void lower_atomic(Selector& s, Value value);        // atomic_rmw, cmpxchg, fence, and a seq_cst store
// What gives an x86_fp80 or takes one first, but for phis, selects, constants and the operations above. An fcmp
// defines its i1.
void lower_x87(Selector& s, Value value);

// Vectors.

// What gives a vector or takes one first, but for phis, freeze and the operations above.
void select_vector(Selector& s, Value value);
VReg materialize_vector(Selector& s, Value leaf);  // A vector_constant or zero_aggregate.
void select_intrinsic(Selector& s, Value value);   // intrinsic, pure_intrinsic

// inline_asm and asm_br. The second ends with its own jump to `successor(0)`.
void lower_inline_asm(Selector& s, Value value);

}  // namespace lathe::x86_64
