#include "analysis/facts.h"

#include <algorithm>
#include <cmath>

namespace lathe::analysis {

using namespace ir;
using enum Predicate;

namespace {

// Two unequal values are ordered one way as unsigned and one way as signed, so a comparison has five outcomes. From
// bit 0: equal; less as both; less only as unsigned; less only as signed; greater as both.
u32 outcomes(Predicate predicate) {
  constexpr u8 table[] = {0b00001, 0b11110, 0b11000, 0b11001, 0b00110, 0b00111, 0b10100, 0b10101, 0b01010, 0b01011};
  return table[static_cast<u32>(predicate) - static_cast<u32>(eq)];
}

// The bits of a floating-point predicate are the outcomes for which it holds. These are the ones that the forms of two
// operands leave open.
u32 float_outcomes(const Function& function, Value left, Value right) {
  const auto any_of = [](Predicate predicate) { return static_cast<u32>(predicate); };
  if (left == right) return any_of(f_ueq);
  const Inst& bound = function[right];
  if (bound.op() != Op::constant || (bound.type() != types::f32 && bound.type() != types::f64)) return any_of(f_true);
  const double number = bound.type() == types::f32 ? std::bit_cast<float>(static_cast<u32>(bound.bits()))
                                                   : std::bit_cast<double>(bound.bits());
  if (std::isnan(number)) return any_of(f_uno);
  if (number == INFINITY) return any_of(f_ule);
  return any_of(number == -INFINITY || (number <= 0 && function.op(left) == Op::fabs) ? f_uge : f_true);
}

// The values from `first` up to `last`, which may wrap round past the greatest.
struct Interval {
  u64 first;
  u64 last;
};

// The values for which `value PREDICATE bound` holds, or all if there are none.
Interval satisfying(Predicate predicate, u64 bound, u32 width) {
  const u64 least = is_signed(predicate) ? u64{1} << (width - 1) : 0;
  switch (predicate) {
    case eq: return {bound, bound};
    case ne: return {bound + 1, bound - 1};
    case ult:
    case slt: return {least, bound - 1};
    case ule:
    case sle: return {least, bound};
    case ugt:
    case sgt: return {bound + 1, least - 1};
    default: return {bound, least - 1};
  }
}

// The object that an address is certain to lie within, and that shares no byte with another; or an `undef`.
Inst object_of(const Function& function, Value address) {
  Inst base = function[address];
  u64 offset = 0;
  if (base.op() == Op::ptr_add && function.op(base[1]) == Op::constant) {
    offset = function[base[1]].bits();
    base = function[base[0]];
  }
  if (base.op() == Op::stack_slot && offset < function.tables().slots[SlotId(base.payload())].size) return base;
  if (base.op() == Op::global_address) {
    const Global& global = function.module()[base.global()];
    const bool is_final = global.is_defined && (global.is_local() || global.linkage == Linkage::external);
    if (global.kind == GlobalKind::variable && is_final && !global.has_unnamed_address &&
        base.bits() + offset < global.size)
      return {Op::global_address, base.type(), {}, {}, base.payload()};
  }
  return {Op::undef, {}};
}

bool is_never_null(const Function& function, Value address) {
  constexpr u32 most_steps = 4;
  for (u32 step = 0; step < most_steps; ++step) {
    const Inst& inst = function[address];
    if (inst.op() == Op::stack_slot) return true;
    if (inst.op() == Op::global_address) {
      const Global& global = function.module()[inst.global()];
      return global.linkage != Linkage::extern_weak && global.kind != GlobalKind::alias && inst.bits() <= global.size;
    }
    if (inst.op() != Op::ptr_add) return false;
    if (!(inst.flags() & flag::in_bounds)) return object_of(function, address).op() != Op::undef;
    address = inst[0];
  }
  return false;
}

}  // namespace

// The least and the greatest that a value can be, as unsigned and as signed. The signed bounds have their sign bit
// flipped, which makes the order the same. In code that cannot run they may cross.
class Facts::Range {
 public:
  Range(const KnownBits& known, u32 width) : width_(width), sign_(u64{1} << (width - 1)) {
    const u64 most = ~known.zeros & low_mask(width);
    const u64 reach = u64{1} << (width - known.sign_bits);
    bounds_[0] = {known.ones, most};
    bounds_[1] = {std::max((known.ones & ~sign_) | (known.zeros & sign_), sign_ - reach),
                  std::min((most & ~sign_) | (~known.ones & sign_), sign_ + (reach - 1))};
  }

  u32 width() const { return width_; }
  Interval bounds(bool as_signed) const {
    const u64 flip = as_signed ? sign_ : 0;
    return {bounds_[as_signed].first ^ flip, bounds_[as_signed].last ^ flip};
  }

  void intersect(Interval interval) {
    for (const bool as_signed : {false, true}) {
      const u64 flip = as_signed ? sign_ : 0;
      const u64 first = (interval.first ^ flip) & low_mask(width_);
      const u64 last = (interval.last ^ flip) & low_mask(width_);
      Interval& own = bounds_[as_signed];
      const bool wraps = first > last;
      if (!wraps || own.first > last) own.first = std::max(own.first, first);
      if (!wraps || own.last < first) own.last = std::min(own.last, last);
    }
  }

  // Lets each pair of bounds narrow the other.
  void reconcile() {
    intersect(bounds(false));
    intersect(bounds(true));
  }

  std::optional<bool> compare(Predicate predicate, const Range& other) const {
    if (is_equality(predicate)) {
      for (const bool as_signed : {false, true}) {
        const Interval a = bounds_[as_signed];
        const Interval b = other.bounds_[as_signed];
        if (a.last < b.first || b.last < a.first) return predicate == ne;
        if (a.first == b.last && a.last == b.first) return predicate == eq;
      }
      return std::nullopt;
    }
    const Interval a = bounds_[is_signed(predicate)];
    const Interval b = other.bounds_[is_signed(predicate)];
    const bool is_about_less = predicate == ult || predicate == slt || predicate == uge || predicate == sge;
    const bool is_strict = !(outcomes(predicate) & 1);
    if (is_about_less ? a.last < b.first : b.last < a.first) return is_strict;
    if (is_about_less ? a.first >= b.last : b.first >= a.last) return !is_strict;
    return std::nullopt;
  }

 private:
  u32 width_;
  u64 sign_;
  Interval bounds_[2];
};

void Facts::list(Value subject, Predicate predicate, Value left, Value right) {
  if (subject.index >= first_.size()) first_.resize(function_.insts.size() + 64);
  facts_.push_back({predicate, left, right, build_.current_block(), first_[subject]});
  first_[subject] = facts_.size();
}

void Facts::assume(Predicate predicate, Value left, Value right) {
  const Inst& inst = function_[left];
  if (inst.op() == Op::constant || inst.op() == Op::undef) return;
  list(left, predicate, left, right);
  if (function_.op(right) != Op::constant) return list(right, swapped(predicate), right, left);
  if ((inst.op() == Op::add || inst.op() == Op::bit_and) && function_.op(inst[1]) == Op::constant)
    list(inst[0], predicate, left, right);
}

void Facts::assume(Value condition, bool holds, u32 depth) {
  constexpr u32 most_depth = 4;
  const Inst inst = function_[condition];
  // A comparison is settled by its operands' facts when it is asked about again.
  if (inst.op() == Op::icmp || inst.op() == Op::fcmp)
    assume(holds ? inst.predicate() : inverse(inst.predicate()), inst[0], inst[1]);
  assume(eq, condition, build_.constant(types::i1, holds));
  if (depth == most_depth) return;
  if (inst.op() == Op::bit_xor && function_.is_constant(inst[1], 1)) return assume(inst[0], !holds, depth + 1);
  Value second;
  if (inst.op() == (holds ? Op::bit_and : Op::bit_or)) second = inst[1];
  if (inst.op() == Op::select && function_.is_constant(inst[holds ? 2 : 1], !holds)) second = inst[holds ? 1 : 2];
  if (!second) return;
  assume(inst[0], holds, depth + 1);
  assume(second, holds, depth + 1);
}

bool Facts::is_in_force(const Fact& fact) const { return dominators_.dominates(fact.block, build_.current_block()); }

// The visitor tests `is_in_force` last, as it costs the most.
template <typename Visit>
void Facts::visit(Value subject, Visit visit) const {
  constexpr u32 most_facts = 8;
  if (!has_any(subject)) return;
  for (u32 at = first_[subject], count = 0; at != 0 && count < most_facts; at = facts_[at - 1].next, ++count)
    visit(facts_[at - 1]);
}

Value Facts::equal_constant(Value value) const {
  Value found;
  visit(value, [&](const Fact& fact) {
    if (fact.predicate == eq && fact.left == value && function_.op(fact.right) == Op::constant && is_in_force(fact))
      found = fact.right;
  });
  return found;
}

KnownBits Facts::refined_bits(Value value) {
  KnownBits known = bits_[value];
  const u32 width = function_.type(value).element_bits();
  if (width > 64) return known;
  visit(value, [&](const Fact& fact) {
    const Inst& masked = function_[fact.left];
    if (fact.left == value || masked.op() != Op::bit_and || !is_equality(fact.predicate)) return;
    const u64 mask = function_[masked[1]].bits();
    const u64 bits = function_[fact.right].bits();
    if ((bits & ~mask) || (fact.predicate == ne && !std::has_single_bit(mask)) || !is_in_force(fact)) return;
    const u64 ones = fact.predicate == eq ? bits : bits ^ mask;
    known.zeros |= mask & ~ones;
    known.ones |= ones;
  });
  Range range(known, width);
  narrow_by_facts(value, range);
  const auto [least, most] = range.bounds(false);
  const u64 shared = least > most ? 0 : low_mask(width) & ~low_mask(std::bit_width(least ^ most));
  known.zeros |= shared & ~least;
  known.ones |= shared & least;
  const auto [low, high] = range.bounds(true);
  known.sign_bits = std::max(known.sign_bits, std::min(KnownBits::of_constant(low, width).sign_bits,
                                                       KnownBits::of_constant(high, width).sign_bits));
  return known;
}

void Facts::narrow_by_facts(Value value, Range& range) {
  visit(value, [&](const Fact& fact) {
    const Inst& left = function_[fact.left];
    if ((fact.left != value && left.op() != Op::add) || !is_in_force(fact)) return;
    u64 bound = function_[fact.right].bits();
    if (function_.op(fact.right) != Op::constant) {
      if (is_equality(fact.predicate)) return;
      const Interval other = Range(bits_[fact.right], range.width()).bounds(is_signed(fact.predicate));
      bound = outcomes(fact.predicate) & 2 ? other.last : other.first;
    }
    const u64 added = fact.left == value ? 0 : function_[left[1]].bits();
    const Interval interval = satisfying(fact.predicate, bound, range.width());
    range.intersect({interval.first - added, interval.last - added});
  });
  range.reconcile();
}

// For the bounds that known bits cannot express, and to reach the facts about operands.
void Facts::narrow_by_operands(const Inst& inst, Range& range, u32 depth) {
  const u32 width = range.width();
  if (inst.op() == Op::zext || inst.op() == Op::sext) {
    const Range narrow = this->range(inst[0], depth + 1);
    const auto [least, most] = narrow.bounds(inst.op() == Op::sext);
    const u32 from = inst.op() == Op::sext ? narrow.width() : 64;
    return range.intersect({static_cast<u64>(sign_extend(least, from)), static_cast<u64>(sign_extend(most, from))});
  }
  if (info(inst.op()).operands != 2 || function_.op(inst[1]) != Op::constant) return;
  const u64 constant = function_[inst[1]].bits();
  switch (inst.op()) {
    case Op::urem: return range.intersect(satisfying(ult, constant, width));
    case Op::umin: return range.intersect(satisfying(ule, constant, width));
    case Op::umax: return range.intersect(satisfying(uge, constant, width));
    case Op::smin: return range.intersect(satisfying(sle, constant, width));
    case Op::smax: return range.intersect(satisfying(sge, constant, width));
    case Op::add: {
      const Range term = this->range(inst[0], depth + 1);
      for (const bool as_signed : {false, true})
        range.intersect({term.bounds(as_signed).first + constant, term.bounds(as_signed).last + constant});
      if (inst.flags() & flag::no_unsigned_wrap) range.intersect(satisfying(uge, constant, width));
      return;
    }
    default: return;
  }
}

Facts::Range Facts::range(Value value, u32 depth) {
  constexpr u32 most_depth = 2;
  const Inst& inst = function_[value];
  Range range(bits_[value], inst.type().element_bits());
  if (inst.op() == Op::constant) return range;
  if (depth < most_depth) narrow_by_operands(inst, range, depth);
  if (has_any(value)) narrow_by_facts(value, range);
  return range;
}

std::optional<bool> Facts::decide_by_relation(Predicate predicate, Value left, Value right) const {
  u32 possible = left == right ? outcomes(eq) : outcomes(eq) | outcomes(ne);
  visit(left, [&](const Fact& fact) {
    if (fact.left == left && fact.right == right && is_in_force(fact)) possible &= outcomes(fact.predicate);
  });
  if (!(possible & ~outcomes(predicate))) return true;
  return possible & outcomes(predicate) ? std::nullopt : std::optional(false);
}

std::optional<bool> Facts::decide_floats(Predicate predicate, Value left, Value right) const {
  const auto mirrored = static_cast<Predicate>(float_outcomes(function_, right, left));
  u32 possible = float_outcomes(function_, left, right) & static_cast<u32>(swapped(mirrored));
  visit(left, [&](const Fact& fact) {
    if (fact.predicate <= f_true && fact.right == right && is_in_force(fact))
      possible &= static_cast<u32>(fact.predicate);
  });
  if (!(possible & ~static_cast<u32>(predicate))) return true;
  return possible & static_cast<u32>(predicate) ? std::nullopt : std::optional(false);
}

std::optional<bool> Facts::are_equal(Value left, Value right) {
  if (function_.type(left).is_pointer()) {
    if (function_.is_constant(right, 0) && is_never_null(function_, left)) return false;
    const Inst& a = function_[left];
    const Inst& b = function_[right];
    if (a.op() == Op::global_address && b.op() == a.op() && a.global() == b.global())
      return ((a.bits() ^ b.bits()) & low_mask(a.type().bits())) == 0;
    const Inst first = object_of(function_, left);
    if (first.op() == Op::undef) return std::nullopt;
    const Inst second = object_of(function_, right);
    return second.op() == Op::undef || first == second ? std::nullopt : std::optional(false);
  }
  const KnownBits a = known_bits(left);
  const KnownBits b = known_bits(right);
  return (a.zeros & b.ones) | (a.ones & b.zeros) ? std::optional(false) : std::nullopt;
}

std::optional<bool> Facts::decide(Predicate predicate, Value left, Value right) {
  if (predicate <= f_true) return decide_floats(predicate, left, right);
  // Most tests are of whether a value from memory equals another.
  if (is_equality(predicate) && bits_.is_opaque(left) && !has_any(left) && left != right) return std::nullopt;
  if (const std::optional<bool> outcome = decide_by_relation(predicate, left, right)) return outcome;
  const Type type = function_.type(left);
  if (type.element_bits() > 64) return std::nullopt;
  if (is_equality(predicate)) {
    if (const std::optional<bool> equal = are_equal(left, right)) return *equal == (predicate == eq);
    if (type.is_pointer()) return std::nullopt;
  }
  const Range first = range(left, 0);
  return first.compare(predicate, range(right, 0));
}

bool Facts::is_nonzero(Value value) { return decide(ne, value, build_.zero(function_.type(value))).value_or(false); }

}  // namespace lathe::analysis
