// Selects atomic operations.
//
// x86 orders every access but a store before a later load (Intel SDM volume 3, "Memory Ordering"), and a locked
// instruction orders that too. So only sequentially consistent stores and fences cost anything extra.
#include "support/error.h"
#include "target/x86_64/call_state.h"
#include "target/x86_64/select_scalar.h"

namespace lathe::x86_64 {
namespace {

using ir::RmwOp;
using machine::Opcode;

constexpr BySize exchange{{XCHG8rm, XCHG16rm, XCHG32rm, XCHG64rm}};
constexpr BySize exchange_add{{LXADD8, LXADD16, LXADD32, LXADD64}};
constexpr BySize compare_exchange{{LCMPXCHG8, LCMPXCHG16, LCMPXCHG32, LCMPXCHG64}};
constexpr BySize negate{{NEG32r, NEG32r, NEG32r, NEG64r}};

struct Arithmetic {
  BySize locked;
  BySize locked_immediate;
  BySize plain;
};

#define LATHE_ARITHMETIC(OP)                                                                                              \
  Arithmetic {                                                                                                            \
    {{LOCK_##OP##8mr, LOCK_##OP##16mr, LOCK_##OP##32mr, LOCK_##OP##64mr}},                                                \
        {{LOCK_##OP##8mi, LOCK_##OP##16mi, LOCK_##OP##32mi, LOCK_##OP##64mi}}, {{OP##32rr, OP##32rr, OP##32rr, OP##64rr}} \
  }

Arithmetic arithmetic_for(RmwOp op) {
  switch (op) {
    case RmwOp::add: return LATHE_ARITHMETIC(ADD);
    case RmwOp::sub: return LATHE_ARITHMETIC(SUB);
    case RmwOp::bit_and: return LATHE_ARITHMETIC(AND);
    case RmwOp::bit_or: return LATHE_ARITHMETIC(OR);
    case RmwOp::bit_xor: return LATHE_ARITHMETIC(XOR);
    default: internal_error("an atomicrmw operation that should have become a loop");
  }
}

#undef LATHE_ARITHMETIC

// No instruction gives the old value of a locked `and`, `or` or `xor`.
void retry_until_exchanged(Selector& s, Value value, Opcode operation) {
  constexpr float contention = 0.1F;
  const ir::Type type = s.type(value);
  const Address memory = address(s, s[value][0]);
  const VReg operand = s.vreg(s[value][1]);
  const VReg first = s.compute(type, integer_load.for_type(type), memory);
  const VReg expected = s.new_vreg(type);
  const ir::BlockId loop = s.new_block({expected});
  const ir::BlockId done = s.new_block();
  s.jump(loop);
  s.end_block({s.edge_to(loop, 1, {first})}, loop);

  s.produce(compare_exchange.for_type(type), expected, memory, s.compute(type, operation, expected, operand));
  s.jump_if(Condition::ne, loop);
  s.jump(done);
  s.end_block({s.edge_to(loop, contention, {s.vreg(value)}), s.edge_to(done, 1 - contention)}, done);
}

void read_modify_write(Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  const ir::Type type = inst.type();
  const RmwOp op = inst.access().rmw;
  if (op == RmwOp::xchg) return s.produce(exchange.for_type(type), inst[1], address(s, inst[0]));

  const Arithmetic arithmetic = arithmetic_for(op);
  const std::optional<i32> number = imm(s, inst[1]);
  if (!s.is_demanded(value)) {
    if (number) return s.emit(arithmetic.locked_immediate.for_type(type), address(s, inst[0]), *number);
    return s.emit(arithmetic.locked.for_type(type), address(s, inst[0]), inst[1]);
  }
  if (op != RmwOp::add && op != RmwOp::sub) return retry_until_exchanged(s, value, arithmetic.plain.for_type(type));
  const VReg addend = op == RmwOp::add ? s.vreg(inst[1]) : s.compute(type, negate.for_type(type), inst[1]);
  s.produce(exchange_add.for_type(type), addend, address(s, inst[0]));
}

void compare_exchange_pair(Selector& s, Value value) {
  const Span<const Value> operands = s.source.operands(value);
  const Operand low = s.define(result_of(s, value, 0));
  const Operand high = s.define(result_of(s, value, 1));
  s.emit(LCMPXCHG16B, low, high, operands[1], operands[2], operands[3], operands[4], address(s, operands[0]));
}

// A locked instruction that changes nothing is faster than mfence. Its word is away from what the code is using.
void fence(Selector& s, ir::Access access) {
  if (access.ordering != ir::Ordering::seq_cst || access.single_thread) return;
  s.emit(LOCK_OR32mi, at(Operand::physical(rsp), s.source.attributes().has(ir::attribute::no_red_zone) ? 0 : -64), 0);
}

}  // namespace

void lower_atomic(Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  switch (inst.op()) {
    case ir::Op::atomic_rmw: return read_modify_write(s, value);
    case ir::Op::store: s.compute(gpr64, exchange.for_type(s.type(inst[0])), inst[0], address(s, inst[1])); return;
    case ir::Op::cmpxchg_pair: return compare_exchange_pair(s, value);
    case ir::Op::fence: return fence(s, inst.access());
    default: {
      const Span<const Value> operands = s.source.operands(inst);
      s.produce(compare_exchange.for_type(inst.type()), operands[1], address(s, operands[0]), operands[2]);
    }
  }
}

}  // namespace lathe::x86_64
