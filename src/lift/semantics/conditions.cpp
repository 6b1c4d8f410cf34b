// Turns a condition on the flags back into the comparison that set them.
//
// Each flag is an i1 of its own, so a flag that nothing reads is never built. A condition on several looks at the
// instructions that made them: if they all speak of the same two operands, it is one comparison of those. Otherwise it
// is the manual's formula. Either is right, so the match may fail freely.

#include "legalize/term.h"
#include "lift/semantics/semantics.h"

namespace lathe::lift {
namespace {

using namespace ir;
using arm::Condition;
using legalize::Term;
using enum Predicate;

// Those that the condition does not need are none.
struct Flags {
  Value n, z, c, v;
};

constexpr Value Flags::* each_flag[] = {&Flags::n, &Flags::z, &Flags::c, &Flags::v};

// For each pair of a condition and its inverse, a bit for each of N, Z, C and V, from the lowest.
constexpr u8 needed_flags[] = {0b0010, 0b0100, 0b0001, 0b1000, 0b0110, 0b1001, 0b1011};

// The manual's ConditionPassed, for the first of a pair, on anything that has the bitwise operators.
template <typename Bits>
Bits formula(Condition condition, Bits n, Bits z, Bits c, Bits v) {
  switch (condition) {
    case Condition::eq: return z;
    case Condition::hs: return c;
    case Condition::mi: return n;
    case Condition::vs: return v;
    case Condition::hi: return ~z & c;
    case Condition::ge: return ~(n ^ v);
    default: return ~((n ^ v) | z);
  }
}

struct Comparison {
  explicit operator bool() const { return static_cast<bool>(a); }

  Predicate predicate = f_false;
  Value a, b;
};

class ConditionBuilder {
 public:
  ConditionBuilder(Builder& build, Condition condition)
      : build_(build),
        is_inverted_(static_cast<u8>(condition) & 1),
        condition_(is_inverted_ ? arm::inverse(condition) : condition) {}

  Value test(const Flags& flags, u32 depth = 0) {
    Comparison found = of_floats(flags);
    if (!found) found = of_integers(flags);
    if (found) return build_.compare(is_inverted_ ? inverse(found.predicate) : found.predicate, found.a, found.b);
    if (const Value choice = through_select(flags, depth)) return choice;
    const auto term = [&](Value flag) { return Term(build_, flag); };
    const Term holds = formula(condition_, term(flags.n), term(flags.z), term(flags.c), term(flags.v));
    return is_inverted_ ? ~holds : holds;
  }

 private:
  // As in `cmp; it eq; cmpeq; blt`, where the second comparison chooses each flag.
  Value through_select(const Flags& flags, u32 depth) {
    constexpr u32 deepest = 3;
    Value chooser;
    Flags arms[2];
    for (const auto flag : each_flag) {
      if (!(flags.*flag)) continue;
      const Inst inst = build_[flags.*flag];
      if (inst.op() != Op::select || (chooser && inst[0] != chooser) || depth == deepest) return {};
      chooser = inst[0];
      arms[0].*flag = inst[1];
      arms[1].*flag = inst[2];
    }
    const Value if_true = test(arms[0], depth + 1);
    return build_.select(chooser, if_true, test(arms[1], depth + 1));
  }

  // A predicate is a set of outcomes, so the formula applies to the predicates themselves.
  Comparison of_floats(const Flags& flags) const {
    Comparison shared;
    u32 outcomes[4] = {};
    for (u32 i = 0; i < 4; ++i) {
      if (!(flags.*each_flag[i])) continue;
      const Comparison own = as_comparison(flags.*each_flag[i], Op::fcmp);
      if (!own || (shared && (own.a != shared.a || own.b != shared.b))) return {};
      shared = own;
      outcomes[i] = static_cast<u32>(own.predicate);
    }
    const u32 holds = formula(condition_, outcomes[0], outcomes[1], outcomes[2], outcomes[3]) & 15;
    return {static_cast<Predicate>(holds), shared.a, shared.b};
  }

  Comparison of_integers(const Flags& flags) const {
    switch (condition_) {
      case Condition::eq: return as_comparison(flags.z);
      case Condition::hs: return as_comparison(flags.c);
      case Condition::mi: return as_comparison(flags.n);
      case Condition::hi: return strictly(as_comparison(flags.c), flags.z);
      case Condition::ge: return signed_order(flags);
      case Condition::gt: return strictly(signed_order(flags), flags.z);
      default: return {};
    }
  }

  // What N == V means.
  Comparison signed_order(const Flags& flags) const {
    const Comparison sign = as_comparison(flags.n);
    if (sign.predicate != slt || !is_zero(sign.b)) return {};
    if (is_zero(flags.v)) return {sge, sign.a, sign.b};
    const Inst overflow = build_[flags.v];
    if (overflow.op() != Op::ssub_overflow || !is_difference(sign.a, overflow[0], overflow[1])) return {};
    return {sge, overflow[0], overflow[1]};
  }

  // Leaves equality out of an order, if that is what Z means.
  Comparison strictly(Comparison order, Value z) const {
    if (order.predicate == ule) order = {uge, order.b, order.a};
    const Comparison equal = as_comparison(z);
    if ((order.predicate != uge && order.predicate != sge) || equal.predicate != eq) return {};
    const bool agrees = (equal.a == order.a && equal.b == order.b) || (equal.a == order.b && equal.b == order.a) ||
                        (is_zero(equal.b) && is_difference(equal.a, order.a, order.b));
    return agrees ? Comparison{order.predicate == uge ? ugt : sgt, order.a, order.b} : Comparison();
  }

  bool is_difference(Value value, Value a, Value b) const {
    const Inst inst = build_[value];
    if (inst.op() == Op::sub) return inst[0] == a && inst[1] == b;
    if (inst.op() != Op::add || inst[0] != a || build_[b].op() != Op::constant) return false;
    return build_.function().is_constant(inst[1], -build_[b].bits() & low_mask(inst.type().bits()));
  }

  Comparison as_comparison(Value flag, Op op = Op::icmp) const {
    const Inst inst = build_[flag];
    return inst.op() == op ? Comparison{inst.predicate(), inst[0], inst[1]} : Comparison();
  }
  bool is_zero(Value value) const { return build_.function().is_constant(value, 0); }

  Builder& build_;
  const bool is_inverted_;
  const Condition condition_;
};

}  // namespace

Value lift_condition(Processor& processor, Condition condition) {
  if (condition == Condition::always) return processor.build.constant(types::i1, 1);
  Flags flags;
  for (u32 i = 0; i < 4; ++i)
    if (needed_flags[static_cast<u8>(condition) / 2] >> i & 1)
      flags.*each_flag[i] = processor.read(flag_n + i, types::i1);
  return ConditionBuilder(processor.build, condition).test(flags);
}

}  // namespace lathe::lift
