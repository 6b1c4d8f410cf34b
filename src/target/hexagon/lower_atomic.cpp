// Selects atomic updates and fences.
//
// An update is a loop that loads with a reservation, and stores if that still holds. A cmpxchg that finds another value
// stores it back. Only words and pairs can be reserved, so a narrower value is updated as a field of its word.

#include "target/hexagon/selector.h"

namespace lathe::hexagon {
namespace {

using ir::Op;
using ir::RmwOp;

VReg updated(Selector& s, RmwOp op, bool is_pair, VReg old, VReg operand) {
  const auto apply = [&](Opcode on_words, Opcode on_pairs) {
    return is_pair ? s.compute(pair, on_pairs, old, operand) : s.compute(gpr, on_words, old, operand);
  };
  switch (op) {
    case RmwOp::add: return apply(ADD, ADD64);
    case RmwOp::sub: return apply(SUB, SUB64);
    case RmwOp::bit_and: return apply(AND, AND64);
    case RmwOp::bit_or: return apply(OR, OR64);
    case RmwOp::bit_xor: return apply(XOR, XOR64);
    default: return operand;
  }
}

VReg exchanged(Selector& s, bool is_pair, VReg old, VReg expected, VReg desired) {
  const VReg matches = s.compute(pred, is_pair ? EQ64 : EQ, old, expected);
  return s.compute(is_pair ? pair : gpr, is_pair ? MUX_PAIR : MUX, matches, desired, old);
}

}  // namespace

void lower_atomic(Selector& s, Value value) {
  const ir::Access access = s[value].access();
  if (s.op(value) == Op::fence) return access.single_thread ? s.emit(FENCE) : s.emit(BARRIER);

  const Span<const Value> operands = s.source.operands(value);
  const u32 bits = s.type(value).bits();
  const bool is_pair = bits == 64;
  const VReg pointer = s.vreg(operands[0]);
  const VReg address = bits < 32 ? s.compute(gpr, ANDI, pointer, -word_size) : pointer;
  const VReg shift = bits < 32 ? s.compute(gpr, ASLI, s.compute(gpr, ANDI, pointer, word_size - 1), 3) : VReg();
  const VReg operand = zero_extended(s, operands[1]);
  const VReg desired = s.vreg(operands.back());

  const ir::BlockId loop = s.new_block();
  const ir::BlockId done = s.new_block();
  s.jump(loop);
  s.end_block({s.edge_to(loop)}, loop);
  const VReg whole = s.compute(is_pair ? pair : gpr, is_pair ? LDD_LOCKED : LDW_LOCKED, address);
  const VReg old = shift ? s.compute(gpr, ANDI, s.compute(gpr, LSR, whole, shift), low_mask(bits)) : whole;
  VReg stored = s.op(value) == Op::cmpxchg ? exchanged(s, is_pair, old, operand, desired)
                                           : updated(s, access.rmw, is_pair, old, operand);
  if (shift) {
    const VReg changes = s.compute(gpr, ANDI, s.compute(gpr, XOR, old, stored), low_mask(bits));
    stored = s.compute(gpr, XOR, whole, s.compute(gpr, ASL, changes, shift));
  }
  branch(s, {s.compute(pred, is_pair ? STD_LOCKED : STW_LOCKED, address, stored)}, done, loop);
  constexpr float contention = 0.1F;
  s.end_block({s.edge_to(loop, contention), s.edge_to(done, 1 - contention)}, done);
  s.alias(value, old);
}

}  // namespace lathe::hexagon
