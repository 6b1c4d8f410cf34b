#include "opt/combine/rewriting.h"

#include <array>
#include <utility>

#include "ir/fold.h"
#include "ir/tracer.h"

namespace lathe::opt::rules {

using namespace ir;

namespace {

constexpr bool is_between(Op op, Op first, Op last) { return op >= first && op <= last; }

bool is_well_typed(Op op, Type type, Type from) {
  const Type lane = type.element();
  const Type from_lane = from.element();
  const bool are_integers = lane.is_integer() && from_lane.is_integer();
  const bool are_floats = lane.is_float() && from_lane.is_float();
  switch (op) {
    case Op::trunc: return are_integers && lane.bits() <= from_lane.bits();
    case Op::zext:
    case Op::sext: return are_integers && lane.bits() >= from_lane.bits();
    case Op::fptrunc: return are_floats && (lane == from_lane || lane.bits() < from_lane.bits());
    case Op::fpext: return are_floats && (lane == from_lane || lane.bits() > from_lane.bits());
    case Op::icmp: return !from_lane.is_float();
    case Op::ptr_add: return lane.is_pointer();
    default: return !is_between(op, Op::add, Op::bitreverse) || are_integers;
  }
}

bool is_conversion(Op op) { return is_between(op, Op::trunc, Op::bitcast); }

Value known_outcome(Rewriting& s, const Inst& self) {
  const std::optional<bool> outcome = s.facts.decide(self.predicate(), self[0], self[1]);
  if (!outcome) return {};
  s.note("a comparison whose outcome is known");
  return s.build.constant(self.type(), *outcome);
}

// Under strict floating point a comparison may raise an exception.
Value known_float_outcome(Rewriting& s, const Inst& self) {
  return s.source.is_strict || self.type().is_vector() ? Value() : known_outcome(s, self);
}

// A pair of doubles does not round as the formats of IEEE 754 do.
Value ieee_rules(Rewriting& s, const Inst& self) {
  const bool is_pair = s.rule_type(self) == types::double_double || s.rule_type(self[0]) == types::double_double;
  return s.source.is_strict || is_pair ? Value() : float_rules(s, self);
}

using RuleSet = Value (*)(Rewriting& s, const Inst& self);

template <RuleSet rules>
Value if_early(Rewriting& s, const Inst& self) {
  return s.has(Feature::early) ? rules(s, self) : Value();
}

// What to try for an operation, in order.
constexpr std::array<RuleSet, 4> rule_sets_for(Op op) {
  if (op == Op::icmp) return {known_outcome, conditions_rules};
  if (op == Op::select) return {conditions_rules};
  if (op == Op::ptr_add) return {integer_rules};
  if (op == Op::bit_or) return {integer_rules, bits_rules, conditions_rules, if_early<combine_bytes>};
  if (op == Op::bit_xor) return {integer_rules, bits_rules, conditions_rules, ieee_rules};
  if (is_between(op, Op::add, Op::bitreverse)) return {integer_rules, bits_rules, conditions_rules};
  if (is_between(op, Op::freeze, Op::sext)) return {bits_rules, conditions_rules};
  if (op == Op::fcmp) return {known_float_outcome, ieee_rules};
  if (is_between(op, Op::fadd, Op::roundeven) || is_between(op, Op::fptrunc, Op::sitofp)) return {ieee_rules};
  if (op == Op::bitcast || is_between(op, Op::extract_lane, Op::build_vector))
    return {if_early<vector_rules>, if_early<combine_lanes>};
  return {};
}

constexpr auto rule_sets = [] {
  std::array<std::array<RuleSet, 4>, op_count> table{};
  for (u32 op = 0; op < op_count; ++op) table[op] = rule_sets_for(static_cast<Op>(op));
  return table;
}();

}  // namespace

Value Rewriting::combine(Inst inst) {
  constexpr u32 most_rules = 64;
  budget_ = most_rules;
  const Value next(source.insts.size());
  const Value value = make(inst);
  if (value == next && budget_ == most_rules && !source[value].has(OpInfo::leaf)) return value;
  // The instruction is gone, and its users will turn to the value.
  count_use(value, true, 0);
  for (const Value operand : source.operands(inst)) count_use(operand, false, 0);
  uses(value) -= uses(value) != 0;
  return value;
}

void Rewriting::count_use(Value value, bool is_gained, u32 depth) {
  constexpr u32 most_depth = 6;
  u32& count = uses(value);
  if (!is_gained && count == 0) return;
  const bool is_born_or_dead = is_gained ? count++ == 0 : --count == 0;
  if (!is_born_or_dead || depth == most_depth || !source[value].has(OpInfo::floating) || source[value].has_list())
    return;
  for (const Value operand : source.operands(value)) count_use(operand, is_gained, depth + 1);
}

Value Rewriting::make(Inst inst) {
  if (info(inst.op()).operands == 0 || is_off_limits(inst)) return build.add(inst);
  if (!inst.has_list()) {
    if (is_conversion(inst.op()) && inst.type() == type(inst[0])) return inst[0];
    if (is_between(op(inst[0]), Op::constant, Op::vector_constant) && inst.has(OpInfo::floating))
      if (const Value folded = fold(build, inst)) return folded;
  }
  const Value simpler = budget_ != 0 ? apply_rules(inst) : Value();
  return simpler ? simpler : build.add(inst);
}

bool Rewriting::is_off_limits(const Inst& inst) const {
  // What the vector legaliser leaves is shaped for the target's instructions.
  if (restriction_ && inst.type().is_vector()) return true;
  if (!inst.has(OpInfo::rounds)) return false;
  return source.is_strict || (info(inst.op()).payload == PayloadKind::flags && inst.flags() & flag::signaling);
}

Value Rewriting::apply_rules(const Inst& inst) {
  for (const RuleSet rules : rule_sets[static_cast<u8>(inst.op())]) {
    if (!rules) break;
    if (const Value simpler = rules(*this, inst)) return simpler;
  }
  return {};
}

Value Rewriting::only(Value value, Bits mask) {
  constexpr u32 most_depth = 4;
  const Inst inst = source[value];
  if (!inst.has(OpInfo::floating) || inst.has(OpInfo::leaf) || mask == ones(mask)) return value;
  if (narrowing_depth_ == most_depth || budget_ == 0) return value;
  const Value outer = std::exchange(narrowed_, value);
  const Bits outer_mask = std::exchange(demanded_, mask);
  ++narrowing_depth_;
  const Value simpler = demanded_rules(*this, inst);
  --narrowing_depth_;
  narrowed_ = outer;
  demanded_ = outer_mask;
  return simpler ? simpler : value;
}

void Rewriting::note(const char* rule) {
  if (log_) log_->note(rule);
  if (Tracer* tracer = source.tables().tracer) tracer->fired(rule, source, build.location);
  if (budget_ != 0 && --budget_ == 0 && log_) log_->note("out of budget");
}

bool Rewriting::can_make(Op op, Type type, Type from) {
  if (!is_well_typed(op, type, from) || (source.is_strict && info(op).has(OpInfo::rounds))) return false;
  if (!restriction_ || (is_conversion(op) && type == from)) return true;
  const Value operand = build.undef(from);
  // Targets order no i1s, and no rule that runs this late orders any.
  const u32 payload = op == Op::icmp ? static_cast<u32>(Predicate::eq) : op == Op::select ? operand.index : 0;
  return restriction_->allows(source, {op, type, operand, operand, payload});
}

bool Rewriting::has_bits(Value value, u64 bits) const {
  return analysis::uniform_constant(source, value) == (bits & low_mask(type(value).element_bits()));
}

u64 Rewriting::float_bits(Type type, double number) {
  assert(type.element() == types::f32 || type.element() == types::f64);
  return type.element() == types::f32 ? std::bit_cast<u32>(static_cast<float>(number)) : std::bit_cast<u64>(number);
}

bool clear(Subject x, Bits mask) { return (mask.value() & ~x.s.facts.known_bits(x.value).zeros) == 0; }
bool set(Subject x, Bits mask) { return (mask.value() & ~x.s.facts.known_bits(x.value).ones) == 0; }
bool non_negative(Subject x) { return clear(x, sign_bit(x)); }
bool non_zero(Subject x) { return x.s.facts.is_nonzero(x.value); }
bool below(Subject x, Subject y) { return x.s.facts.decide(Predicate::ult, x.value, y.value).value_or(false); }
bool has_sign_bits(Subject x, u64 count) { return x.s.facts.known_bits(x.value).sign_bits >= count; }

bool disjoint(Subject x, Subject y) {
  const u64 zeros = x.s.facts.known_bits(x.value).zeros;
  return zeros != 0 && clear(y, ~zext(zeros, y));
}

bool defined(Subject x) {
  switch (x.inst.op()) {
    case Op::constant:
    case Op::global_address:
    case Op::stack_slot:
    case Op::freeze: return true;
    default: return false;
  }
}

}  // namespace lathe::opt::rules
