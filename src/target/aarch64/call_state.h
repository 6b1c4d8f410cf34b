// What the lowering of one function's entry, calls, returns and stack operations shares.
#pragma once

#include "machine/calls.h"
#include "target/aarch64/calling_convention.h"
#include "target/aarch64/selector.h"

namespace lathe::aarch64 {

struct CallState {
  explicit CallState(const ir::Function& source)
      : placer(source.signature.params, source.module().types),
        places(source.arena()),
        forwarded(source.arena()),
        operands(source.arena()) {}

  ArgumentPlacer placer;              // After the function's own parameters.
  Vec<Place> places;                  // One for each of them.
  bool overwrites_arguments = false;  // A tail call may store over the incoming arguments.
  // Where the entry saves the argument registers that `va_arg` may read: the general ones, and the vector ones.
  ir::SlotId unnamed_registers[2];
  // All that a variadic function passes on by `musttail`, each in the register in which it came.
  Vec<Operand> forwarded;
  Vec<Operand> operands;  // Of the call, return or entry being built.
};

// The register that passes or returns a value: in the right bank, and extended if the signature asks.
VReg passed_register(Selector& s, const ir::Param& param, Value value);
// Whether that is of another bank than the value's own.
inline bool changes_bank(const Selector& s, const ir::Param& param) {
  return s.class_of(param.type) == gpr && uses_vector_register(param);
}

// Selects the call before a `ret` as a jump, if it must or may be one.
bool try_tail_call(Selector& s, Value ret);
// Calls a routine of libgcc whose name is in the function's arena. `operands` are its fixed uses and definitions.
void call_routine(Selector& s, std::string_view name, std::initializer_list<Operand> operands);

}  // namespace lathe::aarch64
