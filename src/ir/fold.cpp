#include "ir/fold.h"

#include <optional>
#include <utility>

namespace lathe::ir {
namespace {

std::optional<u64> evaluate(Op op, const Inst& left, const Inst& right) {
  const u64 a = left.bits();
  const u64 b = right.bits();
  const bool shift_fits = b < left.type().bits();
  switch (op) {
    case Op::add: return a + b;
    case Op::sub: return a - b;
    case Op::mul: return a * b;
    case Op::bit_and: return a & b;
    case Op::bit_or: return a | b;
    case Op::bit_xor: return a ^ b;
    case Op::udiv: return b ? std::optional(a / b) : std::nullopt;
    case Op::urem: return b ? std::optional(a % b) : std::nullopt;
    case Op::shl: return shift_fits ? a << b : 0;
    case Op::lshr: return shift_fits ? a >> b : 0;
    case Op::ashr: return shift_fits ? left.signed_bits() >> b : 0;
    default: return std::nullopt;
  }
}

bool holds(Predicate predicate, const Inst& a, const Inst& b) {
  switch (predicate) {
    case Predicate::eq: return a.bits() == b.bits();
    case Predicate::ult: return a.bits() < b.bits();
    case Predicate::ugt: return a.bits() > b.bits();
    case Predicate::slt: return a.signed_bits() < b.signed_bits();
    case Predicate::sgt: return a.signed_bits() > b.signed_bits();
    default: return !holds(inverse(predicate), a, b);
  }
}

// `inst` is an integer operation with a constant on the right.
Value fold_identity(const Inst& inst, u64 constant) {
  const u64 ones = low_mask(inst.type().bits());
  switch (inst.op()) {
    case Op::add:
    case Op::sub:
    case Op::bit_xor:
    case Op::shl:
    case Op::lshr:
    case Op::ashr: return constant == 0 ? inst[0] : Value();
    case Op::bit_or: return constant == 0 ? inst[0] : constant == ones ? inst[1] : Value();
    case Op::bit_and: return constant == ones ? inst[0] : constant == 0 ? inst[1] : Value();
    case Op::mul: return constant == 1 ? inst[0] : constant == 0 ? inst[1] : Value();
    default: return {};
  }
}

// The tests for a power of two, which LLVM spells as a count of bits. `count` is a ctpop.
Value fold_count_test(Builder& build, Predicate predicate, const Inst& count, u64 constant) {
  const bool is_exactly_one = is_equality(predicate) && constant == 1;
  const bool is_at_most_one = predicate == Predicate::ult && constant == 2;
  if (!is_exactly_one && !is_at_most_one && (predicate != Predicate::ugt || constant != 1)) return {};
  const Value below = build.binary(Op::add, count[0], build.signed_constant(count.type(), -1));
  if (is_exactly_one) {
    const Value changed = build.binary(Op::bit_xor, count[0], below);
    return build.compare(predicate == Predicate::eq ? Predicate::ugt : Predicate::ule, changed, below);
  }
  const Value rest = build.binary(Op::bit_and, count[0], below);
  return build.compare(is_at_most_one ? Predicate::eq : Predicate::ne, rest, build.zero(count.type()));
}

Value fold_binary(Builder& build, Inst& inst) {
  const bool is_comparison = inst.op() == Op::icmp;
  if (build[inst[0]].op() == Op::constant && (is_comparison || inst.has(OpInfo::commutative))) {
    std::swap(inst[0], inst[1]);
    if (is_comparison) inst.set_payload(inst.flags() | static_cast<u32>(swapped(inst.predicate())));
  }
  const Inst left = build[inst[0]];
  const Inst right = build[inst[1]];
  if (right.op() != Op::constant) return {};
  if (inst.op() == Op::ptr_add && (right.bits() == 0 || left.op() == Op::global_address))
    return build.offset_pointer(inst[0], right.signed_bits());
  if (!inst.type().is_integer()) return {};
  if (is_comparison && left.op() == Op::ctpop) return fold_count_test(build, inst.predicate(), left, right.bits());
  if (left.op() != Op::constant) return fold_identity(inst, right.bits());
  if (is_comparison) return build.constant(types::i1, holds(inst.predicate(), left, right));
  const std::optional<u64> bits = evaluate(inst.op(), left, right);
  return bits ? build.constant(inst.type(), *bits) : Value();
}

Value fold_cast(Builder& build, const Inst& inst) {
  const Inst source = build[inst[0]];
  if (source.op() == Op::constant && !inst.type().is_vector()) {
    return inst.op() == Op::sext ? build.signed_constant(inst.type(), source.signed_bits())
                                 : build.constant(inst.type(), source.bits());
  }
  if (source.op() == inst.op()) {
    // A float keeps the integer between it and a third type, since targets move it to and from nothing else.
    const Type first = build.type(source[0]);
    if (first == inst.type() || !(first.is_float() || inst.type().is_float()))
      return build.cast(inst.op(), inst.type(), source[0]);
  }
  if (inst.op() == Op::trunc && (source.op() == Op::zext || source.op() == Op::sext))
    return build.resize(source.op(), inst.type(), source[0]);
  return {};
}

}  // namespace

Value fold(Builder& build, Inst& inst) {
  switch (inst.op()) {
    case Op::trunc:
    case Op::zext:
    case Op::sext:
    case Op::bitcast: return fold_cast(build, inst);
    case Op::select:
      if (build[inst[0]].op() == Op::constant) return inst[build[inst[0]].bits() ? 1 : 2];
      return inst[1] == inst[2] ? inst[1] : Value();
    case Op::extract_value:
      return build[inst[0]].op() == Op::build_aggregate ? build.function().operands(inst[0])[inst.payload()] : Value();
    default: return info(inst.op()).operands == 2 ? fold_binary(build, inst) : Value();
  }
}

}  // namespace lathe::ir
