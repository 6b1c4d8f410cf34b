// What the lowering of one function's entry, calls, returns and stack operations shares.
#pragma once

#include "machine/calls.h"
#include "target/ppc64/calling_convention.h"
#include "target/ppc64/selector.h"

namespace lathe::ppc64 {

struct CallState {
  CallState(const ir::Function& source, Abi abi)
      : placer(source.module().types, source.signature, abi), places(source.arena()), operands(source.arena()) {}

  ArgumentPlacer placer;              // After the function's own parameters.
  Vec<Place> places;                  // One for each of them.
  bool overwrites_arguments = false;  // A tail call may store over the incoming arguments.
  bool has_va_start = false;
  Vec<Operand> operands;  // Of the call, return or entry being built.
};

inline Address at(Operand base, i32 displacement = 0) { return {base, Operand::immediate(displacement)}; }
inline Address at(VReg base, i32 displacement = 0) { return at(Operand::use(base), displacement); }
// `address + distance`, which may be too far for a displacement.
Address moved(Selector& s, const Address& address, i64 distance);

// `offset` is from the start of the caller's parameter save area.
Address incoming_address(Selector& s, i64 offset);

// These two take any legal type. A vector's address is aligned, and an integer fills a doubleword.
void load_argument(Selector& s, ir::Type type, VReg result, const Address& from);
void store_argument(Selector& s, ir::Type type, VReg value, const Address& to);

// The register that passes or returns a value: an integer is extended if the signature asks.
VReg passed_register(Selector& s, const ir::Param& param, Value value);

// Selects the call before a `ret` as a jump, if it must or may be one.
bool try_tail_call(Selector& s, Value ret);

}  // namespace lathe::ppc64
