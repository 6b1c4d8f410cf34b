// Atomic accesses that the target lacks.
//
// Floats and vectors are accessed as integers. Whatever else is missing is built from cmpxchg, and what is too wide
// or misaligned for that is left to libatomic.

#include "legalize/library.h"
#include "legalize/loop.h"
#include "legalize/lowering.h"

namespace lathe::legalize {

using namespace ir;
using enum Predicate;

namespace {

Term updated(RmwOp op, Term old, Term operand) {
  switch (op) {
    case RmwOp::xchg: return operand;
    case RmwOp::add: return old + operand;
    case RmwOp::sub: return old - operand;
    case RmwOp::bit_and: return old & operand;
    case RmwOp::nand: return ~(old & operand);
    case RmwOp::bit_or: return old | operand;
    case RmwOp::bit_xor: return old ^ operand;
    case RmwOp::smax: return old.apply(Op::smax, operand);
    case RmwOp::smin: return old.apply(Op::smin, operand);
    case RmwOp::umax: return old.apply(Op::umax, operand);
    case RmwOp::umin: return old.apply(Op::umin, operand);
    case RmwOp::fadd: return old.apply(Op::fadd, operand);
    case RmwOp::fsub: return old.apply(Op::fsub, operand);
    case RmwOp::fmax: return old.apply(Op::maxnum, operand);
    case RmwOp::fmin: return old.apply(Op::minnum, operand);
    case RmwOp::fmaximum: return old.apply(Op::maximum, operand);
    case RmwOp::fminimum: return old.apply(Op::minimum, operand);
    case RmwOp::uinc_wrap: return old.is(uge, operand).select(old.constant(0), old + 1);
    case RmwOp::udec_wrap: return (old - 1).is(uge, operand).select(operand, old - 1);
    case RmwOp::usub_cond: return old.is(uge, operand).select(old - operand, old);
    case RmwOp::usub_sat: return old.apply(Op::usub_sat, operand);
  }
  return operand;
}

// C's memory_order.
u32 memory_order(Ordering ordering) {
  return ordering <= Ordering::monotonic ? 0 : static_cast<u32>(ordering) - static_cast<u32>(Ordering::monotonic) + 1;
}

class AtomicLowering {
 public:
  AtomicLowering(Builder& build, const Legality& legality, Type type, Value address, Access access)
      : build_(build),
        type_(type),
        bits_(Type::integer(type.bits())),
        address_(address),
        access_(access),
        is_lock_free_(type.bits() <= legality.limits.atomic_bits && access.alignment() >= type.store_size() &&
                      std::has_single_bit(type.bits())),
        is_one_word_(type.bits() <= legality.limits.word.bits()) {}

  Value load() {
    if (!is_lock_free_) {
      const Temporary result(build_, type_);
      call("__atomic_load", {size(), address_, result.address(), order(access_.ordering)});
      return result.load();
    }
    if (is_one_word_) return term(build_.load(bits_, address_, access_)).bitcast(type_);
    const Value zero = build_.zero(bits_);
    return exchange_if(zero, zero).bitcast(type_);
  }

  void store(Value value) {
    if (!is_lock_free_) {
      call("__atomic_store", {size(), address_, Temporary(term(value)).address(), order(access_.ordering)});
    } else if (is_one_word_) {
      build_.store(term(value).bitcast(bits_), address_, access_);
    } else {
      modify_in_loop(RmwOp::xchg, value);
    }
  }

  Value modify(Value operand, bool has_exchange) {
    if (access_.rmw != RmwOp::xchg || !is_lock_free_ || !is_one_word_ || !has_exchange)
      return modify_in_loop(access_.rmw, operand);
    const Value bits = term(operand).bitcast(bits_);
    return term(build_.add({Op::atomic_rmw, bits_, address_, bits, access_.payload()})).bitcast(type_);
  }

  Value exchange_in_library(Value expected, Value desired) {
    const Ordering success = access_.ordering;
    const Ordering failure = success == Ordering::release   ? Ordering::monotonic
                             : success == Ordering::acq_rel ? Ordering::acquire
                                                            : success;
    const Temporary found(term(expected));
    const Temporary replacement(term(desired));
    call("__atomic_compare_exchange",
         {size(), address_, found.address(), replacement.address(), order(success), order(failure)});
    return found.load();
  }

 private:
  Term term(Value value) const { return {build_, value}; }
  Value size() const { return build_.constant(build_.function().size_type(), type_.store_size()); }
  Value order(Ordering ordering) const { return build_.constant(types::i32, memory_order(ordering)); }
  void call(std::string_view name, std::initializer_list<Value> arguments) const {
    call_routine(build_, {.name = name, .may_tail_call = false}, arguments);
  }

  Term exchange_if(Value expected, Value desired) const {
    Access access = access_;
    access.rmw = {};
    if (access.ordering == Ordering::unordered) access.ordering = Ordering::monotonic;
    return term(build_.add_list(Op::cmpxchg, bits_, {address_, expected, desired}, access.payload()));
  }

  // The first load is only a guess, which cmpxchg checks, so it need not be atomic.
  Value modify_in_loop(RmwOp op, Value operand) const {
    Loop loop(build_, {build_.load(bits_, address_, Access::aligned(access_.alignment()))});
    const Term found = exchange_if(loop[0], updated(op, loop[0].bitcast(type_), term(operand)).bitcast(bits_));
    loop.repeat_while(found.is(ne, loop[0]), {found});
    return found.bitcast(type_);
  }

  Builder& build_;
  Type type_;
  Type bits_;
  Value address_;
  Access access_;
  bool is_lock_free_;
  bool is_one_word_;
};

}  // namespace

Value lower_atomic(Builder& build, const Legality& legality, const Inst& inst) {
  const Span<const Value> operands = build.function().operands(inst);
  const Value address = operands[inst.op() == Op::store];
  AtomicLowering atomic(build, legality, accessed_type(build.function(), inst), address, inst.access());
  switch (inst.op()) {
    case Op::load: return atomic.load();
    case Op::store: atomic.store(operands[0]); return {};
    case Op::atomic_rmw: return atomic.modify(operands[1], legality.has_atomic(RmwOp::xchg));
    default: return atomic.exchange_in_library(operands[1], operands[2]);
  }
}

}  // namespace lathe::legalize
