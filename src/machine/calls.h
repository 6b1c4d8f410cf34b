// What every target's lowering of calls, of its entry and of the stack shares.
#pragma once

#include <algorithm>
#include <optional>

#include "machine/selector.h"
#include "support/error.h"

namespace lathe::machine {

inline Value result_of(const Selector& s, Value call, u32 index) {
  return s.type(call) == ir::types::results ? Value(call.index + 1 + index) : call;
}

// The symbol of a callee that is a function or a library routine.
std::optional<Operand> direct_callee(const Selector& s, Value callee);

// The call that is the last thing with an effect before a `ret`, if there is one.
Value call_before(const Selector& s, Value ret);
// Whether the IR lets a call become a jump: it is marked so, and leaves just the results that `ret` gives, if any.
bool is_in_tail_position(const Selector& s, Value call, Value ret);
bool has_required_tail_call(const ir::Function& function);

// For a size, an alignment or an offset among the arguments on the stack. The sum of a few such still fits in a u32.
inline void check_argument_bytes(u64 bytes) {
  if (bytes > 1 << 30) unsupported("more than 1 GiB of arguments");
}

// Tells the frame of a call that passes so many bytes on the stack.
inline void note_call(Frame& frame, const ir::Call& call, u32 stack_size) {
  frame.has_calls = true;
  frame.outgoing_size = std::max(frame.outgoing_size, stack_size);
  frame.calls_returns_twice |= (call.attributes & ir::attribute::returns_twice) != 0;
}

// Calls a routine that takes words in the registers from `first` on, and gives one in the first.
VReg call_with_words(Selector& s, Opcode opcode, Operand callee, Reg first, RegSet clobbers,
                     std::initializer_list<VReg> arguments);

// A slot for what is `offset` bytes above the first argument on the stack.
inline Operand incoming_slot(Selector& s, i64 offset) {
  const u64 word = s.source.pointer_type().store_size();
  return Operand::slot(s.function.slots.add({word, word, Slot::Kind::incoming, offset}));
}

// Selects a landing_pad, whose results arrive in the target's exception registers.
void define_exception(Selector& s, Value pad);

// Tells the frame of what entry_points.def lists for `lower_stack_operation`, and refuses what no frame can do.
void note_stack_operation(Frame& frame, const ir::Inst& inst);

}  // namespace lathe::machine
