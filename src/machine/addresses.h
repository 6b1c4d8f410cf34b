// What every target's selection of addresses asks of the IR.
#pragma once

#include "machine/selector.h"
#include "support/error.h"

namespace lathe::machine {

// Of a global_address, an external_address or a block_address.
inline Operand symbol_of(const ir::Inst& leaf) {
  const OperandKind kind = leaf.op() == ir::Op::global_address     ? OperandKind::global
                           : leaf.op() == ir::Op::external_address ? OperandKind::external
                                                                   : OperandKind::label;
  return Operand::of(kind, leaf.payload());
}

// Whether a symbol is known to be in the same executable or shared object as this code.
inline bool binds_locally(const Selector& s, Operand symbol) {
  if (symbol.kind != OperandKind::global) return symbol.kind != OperandKind::external;
  return s.source.module()[ir::GlobalId(symbol.value)].is_dso_local;
}

// The cheapest that is right for the kind of output, unless the variable asks for one cheaper still.
ir::TlsModel tls_model(const Selector& s, ir::GlobalId variable);

inline bool is_sum(const ir::Inst& inst) {
  return inst.op() == ir::Op::ptr_add || inst.op() == ir::Op::add ||
         (inst.op() == ir::Op::bit_or && (inst.flags() & ir::flag::disjoint));
}

// A pointer as a value plus a constant.
struct Displaced {
  Value base;
  i64 offset;
};

// Moves the constants that were added to a pointer into its offset, for as long as `takes(offset, sum)` holds.
// Absorbing a sum that stays in a register anyway would only keep its operand alive beside it.
template <typename Takes>
Displaced strip_offsets(const Selector& s, Displaced place, Takes takes) {
  const ir::Type word = s.source.size_type();
  if (const u32 bits = s.type(place.base).bits(); bits != word.bits())
    unsupported("memory access through a ", bits, "-bit pointer");
  for (u32 steps = 0; steps < 4; ++steps) {
    const ir::Inst& inst = s[place.base];
    const bool is_cast = inst.op() == ir::Op::bitcast && s.rule_type(inst[0]) == word;
    if (!is_cast && !(is_sum(inst) && s.op(inst[1]) == ir::Op::constant)) break;
    const bool is_near = s.is_in_block(place.base) || s.is_optimizing();
    if (s.op(inst[0]) != ir::Op::stack_slot && (s.is_demanded(place.base) || !is_near)) break;
    const i64 total = sign_extend(place.offset + (is_cast ? 0 : s[inst[1]].bits()), word.bits());
    if (!takes(total, place.base)) break;
    place = {inst[0], total};
  }
  return place;
}

}  // namespace lathe::machine
