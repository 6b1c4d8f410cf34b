// What every target's lowering of calls and thread-local variables asks of the IR.
#pragma once

#include <optional>

#include "machine/selector.h"

namespace lathe::machine {

inline Value result_of(const Selector& s, Value call, u32 index) {
  return s.type(call) == ir::types::results ? Value(call.index + 1 + index) : call;
}

// Of a global_address, an external_address or a block_address.
inline Operand symbol_of(const ir::Inst& leaf) {
  const OperandKind kind = leaf.op() == ir::Op::global_address     ? OperandKind::global
                           : leaf.op() == ir::Op::external_address ? OperandKind::external
                                                                   : OperandKind::label;
  return Operand::of(kind, leaf.payload());
}

// The symbol of a callee that is a function or a library routine.
std::optional<Operand> direct_callee(const Selector& s, Value callee);

// The call that is the last thing with an effect before a `ret`, if there is one.
Value call_before(const Selector& s, Value ret);
// Whether the IR lets a call become a jump: it is marked so, and leaves just the results that `ret` gives, if any.
bool is_in_tail_position(const Selector& s, Value call, Value ret);
bool has_required_tail_call(const ir::Function& function);

// Selects a landing_pad, whose results arrive in the registers from `first` on.
void define_exception(Selector& s, Value pad, Reg first);

// The cheapest that is right for the kind of output, unless the variable asks for one cheaper still.
ir::TlsModel tls_model(const Selector& s, ir::GlobalId variable, bool binds_locally);

}  // namespace lathe::machine
