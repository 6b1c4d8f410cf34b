// What the lowering of one function's entry, calls, returns and stack operations shares.
#pragma once

#include "machine/calls.h"
#include "target/x86_64/frame_plan.h"
#include "target/x86_64/moves.h"
#include "target/x86_64/selector.h"

namespace lathe::x86_64 {

struct CallState {
  static constexpr u32 no_parameter = ~0U;

  explicit CallState(const ir::Function& source)
      : placer(source.signature), places(source.arena()), forwarded(source.arena()), operands(source.arena()) {}

  ArgumentPlacer placer;  // After the function's own parameters.
  Vec<Place> places;      // One for each of them.
  // The argument registers that no parameter names, as fixed uses: a `musttail` call passes them on.
  Vec<Operand> forwarded;
  u32 struct_return = no_parameter;
  VReg returned_address;              // That parameter, once a return has asked for it.
  bool overwrites_arguments = false;  // A tail call stores over the incoming stack arguments.
  ir::SlotId register_save_area;      // Made by the first va_start.
  ir::SlotId x87_scratch;
  Vec<Operand> operands;  // Of the call, return or entry being built.
};

inline Address at(Operand base, i32 displacement = 0) { return {.base = base, .displacement = displacement}; }
inline Address at(VReg base, i32 displacement = 0) { return at(Operand::use(base), displacement); }
inline Address at(ir::SlotId slot, i32 displacement = 0) { return at(Operand::slot(slot), displacement); }

// These two move as many bytes as the register's class holds, which may be more than its value has.
void load_register(Selector& s, VReg to, const Address& from);
void store_register(Selector& s, const Address& to, VReg from);
// For a value of the IR, whose register may be of a narrower class than its type's: a small i64 constant's is.
void store_as(Selector& s, ir::Type type, const Address& to, VReg from);

// `offset` is from the first stack argument; the return address is just below that.
Address incoming_address(Selector& s, i64 offset);
VReg returned_address(Selector& s);
VReg load_return_address(Selector& s);

// Saves the argument registers that `va_arg` may read. They are given as the entry defines them.
void save_variadic_registers(Selector& s, Span<const Operand> registers);
// Selects the call before a `ret` as a jump, if it must or may be one.
bool try_tail_call(Selector& s, Value ret);

// 16 bytes through which values pass to and from the x87, then a few for its control word.
ir::SlotId x87_scratch(Selector& s);
// Pushes an x86_fp80, a double or a float on the x87 stack.
void push_x87(Selector& s, Value value);

}  // namespace lathe::x86_64
