// Selects atomic operations and fences, by the usual mapping of C++ to AArch64.
//
// An update is one instruction with LSE, a call of libgcc's helper with outline atomics, and otherwise a loop of an
// exclusive load and store. The loop stays one pseudo-instruction through allocation, since a spill inside it could
// lose the reservation every time.

#include "target/aarch64/call_state.h"

namespace lathe::aarch64 {
namespace {

using ir::Op;
using ir::Ordering;
using ir::RmwOp;

struct Update {
  Opcode instruction;  // The first of its family.
  std::string_view helper;
  Opcode combiner;  // In a loop.
};

Update update_for(RmwOp op) {
  switch (op) {
    case RmwOp::xchg: return {SWP1, "swp", MOVX};
    case RmwOp::add: return {LDADD1, "ldadd", ADDXrr};
    case RmwOp::sub: return {LDADD1, "ldadd", SUBXrr};
    case RmwOp::bit_and: return {LDCLR1, "ldclr", ANDXrr};
    case RmwOp::bit_or: return {LDSET1, "ldset", ORRXrr};
    case RmwOp::bit_xor: return {LDEOR1, "ldeor", EORXrr};
    case RmwOp::smax: return {LDSMAX1};
    case RmwOp::smin: return {LDSMIN1};
    case RmwOp::umax: return {LDUMAX1};
    case RmwOp::umin: return {LDUMIN1};
    default: internal_error("an atomicrmw that AArch64 does not have");
  }
}

class AtomicBuilder {
 public:
  AtomicBuilder(Selector& s, Value value) : s(s), value_(value), operands_(s.source.operands(value)) {
    const Ordering ordering = s[value].access().ordering;
    acquires_ = ordering >= Ordering::acquire && ordering != Ordering::release;
    releases_ = ordering >= Ordering::release;
    size_log2_ = s.op(value) == Op::cmpxchg_pair ? 4 : floor_log2(s.type(value).store_size());
  }

  void update() {
    const RmwOp op = s[value_].access().rmw;
    const Update how = update_for(op);
    if (uses_loop())
      return s.produce(ATOMIC_UPDATE, operands_[1], how.combiner, operands_[0], exclusive_load(), exclusive_store());
    const VReg operand = op == RmwOp::sub       ? s.compute(gpr, NEGX, operands_[1])
                         : op == RmwOp::bit_and ? s.compute(gpr, MVNX, operands_[1])
                                                : s.vreg(operands_[1]);
    if (s.has(Feature::lse)) return s.produce(how.instruction + 4 * ordering() + size_log2_, operand, operands_[0]);
    call_routine(s, helper(how.helper), {Operand::use(operand, x0), s.use(operands_[0], x1), s.define(value_, x0)});
  }

  void exchange() {
    const Value address = operands_[0];
    if (s.has(Feature::lse)) return s.produce(CAS1 + 4 * ordering() + size_log2_, operands_[1], operands_[2], address);
    if (uses_loop()) {
      const VReg expected = zero_extended(s, operands_[1]);
      return s.produce(ATOMIC_EXCHANGE, expected, operands_[2], address, exclusive_load(), exclusive_store());
    }
    call_routine(s, helper("cas"),
                 {s.use(operands_[1], x0), s.use(operands_[2], x1), s.use(address, x2), s.define(value_, x0)});
  }

  void exchange_pair() {
    const Value low = machine::result_of(s, value_, 0);
    const Value high = machine::result_of(s, value_, 1);
    const Span<const Value> given = operands_;
    if (s.has(Feature::lse))
      return s.emit(CASP + ordering(), s.define(low), s.define(high), given[1], given[2], given[3], given[4], given[0]);
    if (uses_loop())
      return s.emit(ATOMIC_EXCHANGE_PAIR, s.define(low), s.define(high), given[1], given[2], given[3], given[4],
                    given[0], acquires_ ? LDAXP : LDXP, releases_ ? STLXP : STXP);
    call_routine(s, helper("cas"),
                 {s.use(given[1], x0), s.use(given[2], x1), s.use(given[3], x2), s.use(given[4], x3),
                  s.use(given[0], x4), s.define(low, x0), s.define(high, x1)});
  }

 private:
  bool uses_loop() const { return !s.has(Feature::lse) && !s.has(Feature::outline_atomics); }
  u32 ordering() const { return acquires_ + 2 * releases_; }
  u32 exclusive_load() const { return (acquires_ ? LDAXR1 : LDXR1) + size_log2_; }
  u32 exclusive_store() const { return (releases_ ? STLXR1 : STXR1) + size_log2_; }

  std::string_view helper(std::string_view operation) const {
    constexpr std::string_view orderings[] = {"relax", "acq", "rel", "acq_rel"};
    const std::string name = concat("__aarch64_", operation, 1 << size_log2_, '_', orderings[ordering()]);
    return s.function.arena().copy(std::string_view(name));
  }

  Selector& s;
  Value value_;
  Span<const Value> operands_;
  bool acquires_;
  bool releases_;
  u32 size_log2_;
};

}  // namespace

void lower_atomic(Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  switch (inst.op()) {
    case Op::fence:
      if (!inst.access().single_thread) s.emit(DMB, inst.access().ordering == Ordering::acquire ? ishld : ish);
      return;
    case Op::load: return s.produce(LDAR1 + floor_log2(inst.type().store_size()), inst[0]);
    case Op::store: return s.emit(STLR1 + floor_log2(s.type(inst[0]).store_size()), or_zero(s, inst[0]), inst[1]);
    case Op::atomic_rmw: return AtomicBuilder(s, value).update();
    case Op::cmpxchg: return AtomicBuilder(s, value).exchange();
    default: return AtomicBuilder(s, value).exchange_pair();
  }
}

}  // namespace lathe::aarch64
