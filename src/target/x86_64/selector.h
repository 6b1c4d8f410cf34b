// Instruction selection for x86-64: the context that its rules and lowering functions share, and their entry points.
//
// With AVX, `emit` and its relatives replace an SSE opcode by its VEX twin (the row named V<name> that takes the same
// operands), so rules name only the SSE form.
#pragma once

#include <optional>

#include "machine/dispatcher.h"
#include "target/x86_64/address.h"
#include "target/x86_64/features.h"
#include "target/x86_64/registers.h"

namespace lathe::x86_64 {

using ir::Value;
using machine::Operand;
using machine::VReg;

struct CallState;  // What the lowering of the entry, calls and returns keeps for one function.

class Selector final : public machine::Dispatcher<Selector> {
 public:
  Selector(machine::Function& function, Features features);

  bool has(Feature feature) const { return features.has(feature); }
  // Only a store that is sequentially consistent needs a fence.
  static bool needs_barrier(const ir::Inst& inst) {
    return inst.op() == ir::Op::store && inst.access().ordering == ir::Ordering::seq_cst;
  }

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
  void jump_indirect(VReg address) override;
  void jump_if_label(VReg address, u32 label, ir::BlockId target) override;
};

#include "machine/entry_points.def"

void select_instructions(machine::Function& function, const Features& features);
using InstructionSelector = machine::SelectWith<Features, select_instructions>;

// Addresses: select_address.cpp. All may emit code, which leaves the flags alone.

// The memory operand for `pointer + offset`, with as much of the pointer's arithmetic as fits.
Address address(Selector& s, Value pointer, i32 offset = 0);
// Of a pool constant, jump table or label, or of a global or library symbol by way of the GOT if need be.
Address symbol_address(Selector& s, Operand symbol);
Address pool_address(Selector& s, Span<const u8> bytes, u32 alignment);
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
void branch_if(Selector& s, Value condition, ir::BlockId if_true, ir::BlockId if_false);

// The x87: lower_x87.cpp.

// What gives an x86_fp80 or takes one first, but for phis, selects and constants. An fcmp defines its i1.
void lower_x87(Selector& s, Value value);

}  // namespace lathe::x86_64
