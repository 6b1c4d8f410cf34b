#include "analysis/known_bits.h"

#include <algorithm>

namespace lathe::analysis {

using namespace ir;

namespace {

u32 leading_ones(u64 bits, u32 width) { return std::countl_one(bits << (64 - width)); }
u64 high_mask(u32 count, u32 width) { return low_mask(width) & ~low_mask(width - std::min(count, width)); }
u64 most(const KnownBits& known, u32 width) { return ~known.zeros & low_mask(width); }
KnownBits at_most(u64 limit) { return {~low_mask(std::bit_width(limit))}; }
u32 less(u32 sign_bits, u32 lost) { return sign_bits > lost ? sign_bits - lost : 1; }

// A bit of a sum is known where those of both terms are, and the least and the greatest sum carry alike into it.
KnownBits sum(const KnownBits& a, const KnownBits& b, bool carry, bool keeps_sign, u32 width) {
  const u64 greatest = ~a.zeros + ~b.zeros + carry;
  const u64 least = a.ones + b.ones + carry;
  const u64 same_carry = ~((greatest ^ a.zeros ^ b.zeros) ^ (least ^ a.ones ^ b.ones));
  const u64 known = (a.zeros | a.ones) & (b.zeros | b.ones) & same_carry;
  const u64 sign = keeps_sign ? high_mask(1, width) & ~known : 0;
  return {(~least & known) | (a.zeros & b.zeros & sign), (least & known) | (a.ones & b.ones & sign),
          less(std::min(a.sign_bits, b.sign_bits), 1)};
}

KnownBits product(const KnownBits& a, const KnownBits& b, bool keeps_sign, u32 width) {
  const u32 length = std::bit_width(most(a, width)) + std::bit_width(most(b, width));
  const u64 sign = keeps_sign ? a.zeros & b.zeros & high_mask(1, width) : 0;
  return {low_mask(std::countr_one(a.zeros) + std::countr_one(b.zeros)) | ~low_mask(length) | sign, 0,
          less(a.sign_bits + b.sign_bits, width + 1)};
}

KnownBits shifted(const Inst& inst, const KnownBits& a, const KnownBits& amount, u32 width) {
  const bool is_exact = (amount.zeros | amount.ones) == low_mask(width);
  const u32 least = std::min<u64>(amount.ones, width - 1);
  // An unknown amount leaves only the runs at the ends, which grow by the least that it can be.
  const u64 top_zeros = is_exact ? a.zeros : high_mask(leading_ones(a.zeros, width), width);
  if (inst.op() == Op::lshr) return {top_zeros >> least | high_mask(least, width), is_exact ? a.ones >> least : 0};
  if (inst.op() == Op::ashr)
    return {static_cast<u64>(sign_extend(top_zeros, width) >> least),
            is_exact ? static_cast<u64>(sign_extend(a.ones, width) >> least) : 0, a.sign_bits + least};
  const u64 sign = inst.flags() & flag::no_signed_wrap ? a.zeros & high_mask(1, width) : 0;
  if (!is_exact) return {low_mask(std::countr_one(a.zeros) + least) | sign};
  return {a.zeros << least | low_mask(least) | (sign & ~(a.ones << least)), a.ones << least, less(a.sign_bits, least)};
}

KnownBits resized(const Inst& inst, const KnownBits& a, u32 from, u32 width) {
  if (inst.op() == Op::zext) return {a.zeros | ~low_mask(from - ((inst.flags() & flag::non_negative) != 0)), a.ones};
  if (inst.op() == Op::trunc) return {a.zeros, a.ones, less(a.sign_bits, from - width)};
  return {static_cast<u64>(sign_extend(a.zeros, from)), static_cast<u64>(sign_extend(a.ones, from)),
          a.sign_bits + width - from};
}

KnownBits aligned(u64 alignment, u64 offset) { return {(alignment - 1) & ~offset, (alignment - 1) & offset}; }

}  // namespace

KnownBits KnownBits::either(const KnownBits& other) const {
  return {zeros & other.zeros, ones & other.ones, std::min(sign_bits, other.sign_bits)};
}

std::optional<u64> uniform_constant(const Function& function, Value value) {
  if (function.op(value) == Op::vector_constant) {
    const Span<const Value> lanes = function.operands(value);
    value = lanes[0];
    for (const Value lane : lanes)
      if (function[lane] != function[value]) return std::nullopt;
  }
  return function.op(value) == Op::constant ? std::optional(function[value].bits()) : std::nullopt;
}

KnownBits BitAnalysis::work_out(Value value, u32 depth) {
  constexpr u32 most_depth = 6;
  const Type type = function_.type(value);
  const u32 width = type.element_bits();
  if (depth == most_depth || width > 64 || (type.kind() != TypeKind::integer && type.kind() != TypeKind::pointer))
    return {};

  if (value.index >= places_.size()) places_.resize(function_.insts.size() + 64);
  const u32 place = known_.size();
  known_.push_back({});  // What a cycle through a phi finds.
  places_[value] = place + 1;
  KnownBits known = transfer(value, width, depth + 1);
  known.zeros &= low_mask(width);
  known.ones &= low_mask(width);
  const u32 equal = std::max(leading_ones(known.zeros, width), leading_ones(known.ones, width));
  known.sign_bits = std::min(width, std::max(known.sign_bits, equal));
  return known_[place] = known;
}

KnownBits BitAnalysis::transfer(Value value, u32 width, u32 depth) {
  const Inst& inst = function_[value];
  auto operand = [&](u32 index) { return find(inst[index], depth); };
  const bool keeps_sign = inst.flags() & flag::no_signed_wrap;  // Of the operations that have flags.
  switch (inst.op()) {
    case Op::phi: return phis_ ? phis_->phi_bits(value) : KnownBits();
    case Op::stack_slot: return aligned(function_.tables().slots[SlotId(inst.payload())].alignment, 0);
    case Op::vector_constant: {
      KnownBits known{~u64{0}, ~u64{0}, width};
      for (const Value lane : function_.operands(inst)) known = known.either(find(lane, depth));
      return known;
    }
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor: {
      const KnownBits a = operand(0);
      const KnownBits b = operand(1);
      const u32 sign_bits = std::min(a.sign_bits, b.sign_bits);
      if (inst.op() == Op::bit_and) return {a.zeros | b.zeros, a.ones & b.ones, sign_bits};
      if (inst.op() == Op::bit_or) return {a.zeros & b.zeros, a.ones | b.ones, sign_bits};
      return {(a.zeros & b.zeros) | (a.ones & b.ones), (a.zeros & b.ones) | (a.ones & b.zeros), sign_bits};
    }
    case Op::add:
    case Op::ptr_add:
    case Op::sub:
    case Op::mul: {
      const KnownBits a = operand(0);
      const KnownBits b = operand(1);
      if (inst.op() == Op::mul) return product(a, b, keeps_sign, width);
      if (inst.op() == Op::sub) return sum(a, {b.ones, b.zeros, b.sign_bits}, true, keeps_sign, width);
      return sum(a, b, false, keeps_sign, width);
    }
    case Op::shl:
    case Op::lshr:
    case Op::ashr: {
      const KnownBits a = operand(0);
      return shifted(inst, a, operand(1), width);
    }
    case Op::udiv: {
      const u64 dividend = most(operand(0), width);
      return at_most(dividend / std::max<u64>(operand(1).ones, 1));
    }
    case Op::urem:
    case Op::umin: {
      const u64 first = most(operand(0), width);
      return at_most(std::min(first, most(operand(1), width) - (inst.op() == Op::urem)));
    }
    case Op::umax:
    case Op::smin:
    case Op::smax: {
      const KnownBits a = operand(0);
      const KnownBits b = operand(1);
      KnownBits known = a.either(b);
      if (inst.op() == Op::smax) known.zeros |= (a.zeros | b.zeros) & high_mask(1, width);
      return known;
    }
    case Op::select: {
      const KnownBits a = operand(1);
      return a.either(operand(2));
    }
    case Op::ctpop: return at_most(width);
    case Op::ctlz:
    case Op::cttz: return at_most(inst.flags() & flag::zero_is_poison ? width - 1 : width);
    case Op::lane_signs: return {~low_mask(function_.type(inst[0]).lanes())};
    case Op::trunc:
    case Op::zext:
    case Op::sext: {
      const u32 from = function_.type(inst[0]).element_bits();
      return from > 64 ? KnownBits() : resized(inst, operand(0), from, width);
    }
    case Op::bitcast: return function_.type(inst[0]).element_bits() == width ? operand(0) : KnownBits();
    case Op::extract_lane: return operand(0);
    default: return {};
  }
}

void PhiBits::list_arrivals() {
  first_.resize(function_.insts.size());
  arrivals_.push_back({});
  for (const BlockId block : reachable_) {
    for (const Edge& edge : function_.edges(block)) {
      if (function_.phis(edge.target).empty()) continue;
      u32& first = first_[function_.phis(edge.target)[0]];
      arrivals_.push_back({edge.arguments, first});
      first = arrivals_.size() - 1;
    }
  }
}

KnownBits PhiBits::phi_bits(Value phi) {
  constexpr u32 most_nesting = 3;
  const u32 width = function_.type(phi).element_bits();
  if (nesting_ == most_nesting) return {};
  if (arrivals_.empty()) list_arrivals();
  ++nesting_;
  const u32 position = function_[phi].payload();
  KnownBits known{~u64{0}, ~u64{0}, width};
  for (u32 at = first_[Value(phi.index - position)]; at != 0; at = arrivals_[at].next) {
    const Value argument = function_.lists[arrivals_[at].arguments + position];
    const Inst& next = function_[argument];
    if (next.op() == Op::add && next[0] == phi && function_.op(next[1]) == Op::constant) {
      const i64 step = function_[next[1]].signed_bits();
      const u64 sign = step >= 0 && next.flags() & flag::no_signed_wrap ? high_mask(1, width) : 0;
      known = known.either({low_mask(std::countr_zero(static_cast<u64>(step))) | sign});
    } else if (argument != phi) {
      known = known.either(bits_[argument]);
    }
    if (known.zeros == 0 && known.ones == 0 && known.sign_bits == 1) break;
  }
  --nesting_;
  return known.zeros & known.ones ? KnownBits() : known;
}

}  // namespace lathe::analysis
