// Selects atomic operations and fences.
//
// An update is a loop that loads exclusively and stores if that still holds. All from the load to the store stays one
// pseudo-instruction through allocation, since a spill between them could clear the monitor every time.
//
// Orderings follow the usual mapping of C++ to ARMv7: a barrier before what releases, and one after what acquires or is
// sequentially consistent.
#include "support/error.h"
#include "target/arm/call_state.h"

namespace lathe::arm {
namespace {

using ir::Op;
using ir::Ordering;

void emit_barrier(Selector& s) { s.emit(DMB, s.has(Feature::mclass) ? Barrier::sy : Barrier::ish); }

// `attempt` emits one, given the definition of its status.
template <typename Attempt>
void retry(Selector& s, Attempt attempt) {
  constexpr float contention = 0.1F;
  const ir::BlockId loop = s.new_block();
  const ir::BlockId done = s.new_block();
  s.jump(loop);
  s.end_block({s.edge_to(loop)}, loop);
  const VReg status = s.new_vreg(gpr);
  attempt(Operand::define(status));
  s.emit(CMPri, status, 0);
  s.jump_if(Condition::ne, loop);
  s.jump(done);
  s.end_block({s.edge_to(loop, contention), s.edge_to(done, 1 - contention)}, done);
}

void emit_update(Selector& s, Value value) {
  const Span<const Value> operands = s.source.operands(value);
  const u32 size = s.type(value).store_size();
  const VReg address = s.vreg(operands[0]);
  if (s.op(value) == Op::cmpxchg) {
    const VReg expected = zero_extended(s, operands[1]);
    const VReg desired = s.vreg(operands[2]);
    return retry(s, [&](Operand status) { s.produce(ATOMIC_EXCHANGE, status, address, size, expected, desired); });
  }
  const VReg operand = s.vreg(operands[1]);
  retry(s, [&](Operand status) {
    s.produce(ATOMIC_UPDATE, status, Operand::define(s.new_vreg(gpr)), address, size, operand, s[value].access().rmw);
  });
}

// The legaliser loads a pair by exchanging it for itself. The memory may be read-only, and `ldrexd` alone is atomic.
void emit_pair(Selector& s, Value value) {
  const Span<const Value> in = s.source.operands(value);
  const VReg low = s.vreg(result_of(s, value, 0));
  const VReg high = s.vreg(result_of(s, value, 1));
  if (in[1] == in[3] && in[2] == in[4]) {
    s.emit(LDREXD, Operand::define(low, r0), Operand::define(high, r1), in[0]);
    return s.emit(CLREX);
  }
  retry(s, [&](Operand status) {
    s.emit(ATOMIC_EXCHANGE_PAIR, Operand::define(low), Operand::define(high), status, in[0], in[1], in[2], in[3],
           in[4]);
  });
}

void emit_access(Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  switch (inst.op()) {
    case Op::load: return select_load(s, inst.type(), value);
    case Op::store: return select_store(s, s.type(inst[0]), s.vreg(inst[0]), value);
    case Op::cmpxchg_pair: return emit_pair(s, value);
    default: return emit_update(s, value);
  }
}

}  // namespace

void lower_atomic(Selector& s, Value value) {
  const Op op = s.op(value);
  const ir::Access access = s[value].access();
  const Ordering ordering = access.single_thread ? Ordering::monotonic : access.ordering;
  if (op != Op::fence) {
    if (ordering >= Ordering::release && op != Op::load) emit_barrier(s);
    emit_access(s, value);
  }
  if (ordering >= Ordering::acquire && (ordering != Ordering::release || op == Op::fence)) emit_barrier(s);
}

}  // namespace lathe::arm
