// What the lowering of one function's entry, calls, returns and stack operations shares.
#pragma once

#include "machine/calls.h"
#include "target/arm/calling_convention.h"
#include "target/arm/frame_plan.h"
#include "target/arm/select_scalar.h"

namespace lathe::arm {

struct CallState {
  CallState(const ir::Function& source, const Subtarget& subtarget)
      : convention(subtarget, source.signature),
        places(source.arena()),
        call_places(source.arena()),
        operands(source.arena()) {}

  const Convention convention;  // The function's own,
  Vec<ArgumentPlace> places;    // its parameters' places,
  ArgumentArea area;            // and what they take up.
  FrameRequest request;
  bool overwrites_arguments = false;  // A tail call may store over the incoming arguments.
  VReg unnamed[argument_gpr_count];   // The registers that a `musttail` call hands on for `...`.
  // Of the call, return or entry being built.
  Vec<ArgumentPlace> call_places;
  Vec<Operand> operands;
};

// `offset` is from the first stack argument. The argument registers that the prologue pushes are just below that.
Address incoming_address(Selector& s, i32 offset);

// Appends the uses that put a legal value in `count` words from `reg` on, in either bank. Gives any further words.
Span<const VReg> pass_in_registers(Selector& s, ir::Type type, VReg value, machine::Reg reg, u32 count);

// A value that arrives in registers: its definitions first, and then the code that follows their instruction.
class Arrival {
 public:
  Arrival() = default;
  // Appends the definitions. `count` may be less than the value's words, if the rest are on the stack.
  Arrival(Selector& s, const ir::Param& param, VReg result, machine::Reg reg, u32 count);

  void finish(Selector& s, u32 offset_of_rest = 0);

 private:
  ir::Type type_;
  VReg result_;
  VReg words_[4];  // Where it waits, unless it arrived just as it is wanted.
  bool is_in_vfp_ = false;
  bool is_bare_bit_ = false;
};

// Whether it is an i1 that may have other bits above it.
inline bool is_bare_bit(const ir::Param& param) {
  return param.type == ir::types::i1 && !param.has(ir::Param::zero_extend);
}

// The register that passes or returns a value: an integer is extended if the signature asks.
VReg passed_register(Selector& s, const ir::Param& param, Value value);

// Selects the call before a `ret` as a jump, if it must or may be one.
bool try_tail_call(Selector& s, Value ret);
// Calls a routine that takes at most one word and gives one, and destroys these registers.
VReg call_helper(Selector& s, std::string_view name, VReg argument, machine::RegSet clobbers);

}  // namespace lathe::arm
