// Selects atomic operations and fences.
//
// An update is a loop that loads with a reservation and stores if that still holds. It stays one pseudo-instruction
// through allocation, since a spill inside it could lose the reservation every time. Before POWER8 only words can be
// reserved, so a byte or a halfword is updated under a mask.
//
// Orderings follow the usual mapping of C++ to POWER, with the full fence before a sequentially consistent access.
#include "support/error.h"
#include "target/ppc64/call_state.h"

namespace lathe::ppc64 {
namespace {

using ir::Op;
using ir::Ordering;
using ir::RmwOp;

machine::Opcode combiner(RmwOp op) {
  switch (op) {
    case RmwOp::xchg: return MR;
    case RmwOp::add: return ADD;
    case RmwOp::sub: return SUBF;
    case RmwOp::bit_and: return AND;
    case RmwOp::nand: return NAND;
    case RmwOp::bit_or: return OR;
    case RmwOp::bit_xor: return XOR;
    default: internal_error("an atomicrmw that PPC64 does not have");
  }
}

// The unit of memory that a loop reserves, and where in it the value is.
class Reservation {
 public:
  Reservation(Selector& s, Value pointer, u32 value_size) : address(s.vreg(pointer)), size(value_size), s(s) {
    if (size >= 4 || s.has(Feature::partword_atomics)) return;
    shift_ = s.compute(gpr, RLWINM, address, 3, 27, 28);
    if (s.is_big_endian()) shift_ = s.compute(gpr, XORI, shift_, 32 - size * 8);
    mask = s.compute(gpr, SLW, constant(s, low_mask(size * 8)), shift_);
    address = s.compute(gpr, RLDICR, address, 0, 61);
    size = 4;
  }

  VReg place(VReg value) const { return mask ? s.compute(gpr, SLW, value, shift_) : value; }

  template <typename Last>
  void loop(machine::Opcode opcode, VReg first, Last last) const {
    if (!mask) return s.produce(opcode, address, size, first, last);
    s.produce(SRW, s.compute(gpr, opcode, address, size, first, last, mask), shift_);
  }

  VReg address;
  u32 size;
  VReg mask;

 private:
  Selector& s;
  VReg shift_;
};

void emit_update(Selector& s, Value value) {
  const Span<const Value> operands = s.source.operands(value);
  const u32 size = s.type(value).store_size();
  if (s.type(value) == ir::types::i1) unsupported("an atomic i1");
  const Reservation word(s, operands[0], size);
  if (s.op(value) == Op::atomic_rmw)
    return word.loop(ATOMIC_UPDATE, word.place(s.vreg(operands[1])), combiner(s[value].access().rmw));
  const VReg expected = word.place(size < 4 ? zero_extended(s, operands[1]) : s.vreg(operands[1]));
  word.loop(ATOMIC_EXCHANGE, expected, word.place(s.vreg(operands[2])));
}

void emit_access(Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  switch (inst.op()) {
    case Op::load: return emit_load(s, inst.type(), s.vreg(value), at(s.vreg(inst[0])));
    case Op::store: {
      const VReg stored = s.vreg(inst[0]);
      return emit_store(s, s.type(inst[0]), stored, at(s.vreg(inst[1])));
    }
    case Op::cmpxchg_pair: unsupported("a 128-bit cmpxchg on PPC64");
    default: return emit_update(s, value);
  }
}

}  // namespace

void lower_atomic(Selector& s, Value value) {
  const Op op = s.op(value);
  const ir::Access access = s[value].access();
  const Ordering ordering = access.single_thread ? Ordering::monotonic : access.ordering;
  if (ordering == Ordering::seq_cst) {
    s.emit(SYNC);
  } else if (ordering >= (op == Op::fence ? Ordering::acquire : Ordering::release)) {
    s.emit(LWSYNC);
  }
  if (op == Op::fence) return;
  emit_access(s, value);
  if (op != Op::store && ordering >= Ordering::acquire && ordering != Ordering::release) s.emit(LWSYNC);
}

}  // namespace lathe::ppc64
