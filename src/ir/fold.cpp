// Constants are folded in full. The identities are only the few that keep the readers' and the legaliser's output
// small; the combiner's rules hold the same ones, where they are proved.

#include "ir/fold.h"

#include <utility>

#include "ir/evaluate.h"

namespace lathe::ir {
namespace {

bool is_constant(Op op) { return op >= Op::constant && op <= Op::vector_constant; }

// An undefined lane may be given any value at each use.
LaneBits lane_bits(const Function& function, Value value, u32 lane) {
  const Inst& inst = function[function.op(value) == Op::vector_constant ? function.operands(value)[lane] : value];
  if (inst.op() != Op::wide_constant) return inst.op() == Op::constant ? inst.bits() : 0;
  const Span<const u64> words = function.wide_words(inst);
  return LaneBits{words[1]} << 64 | words[0];
}

Value fold_lane(Builder& build, const Inst& inst, u32 lane) {
  LaneBits operands[3] = {};
  for (u32 i = 0; i < info(inst.op()).operands; ++i) operands[i] = lane_bits(build.function(), inst[i], lane);
  const std::optional<LaneBits> bits = evaluate(inst, build.type(inst[0]).element(), operands);
  if (!bits) return {};
  const u64 words[] = {static_cast<u64>(*bits), static_cast<u64>(*bits >> 64)};
  return build.wide_constant(inst.type().element(), words);
}

// The first operand is a constant.
Value fold_constants(Builder& build, const Inst& inst) {
  const Type type = inst.type();
  if (type.is_aggregate() || type.element_bits() > 128) return {};
  for (const Value operand : build.function().operands(inst)) {
    const Type from = build.type(operand);
    const bool has_shape = from.lanes() == type.lanes() && from.is_vector() == type.is_vector();
    if (!is_constant(build[operand].op()) || !has_shape || from.element_bits() > 128) return {};
  }
  if (!type.is_vector()) return fold_lane(build, inst, 0);
  Vec<Value> lanes(build.function().arena());
  for (u32 lane = 0; lane < type.lanes(); ++lane) {
    lanes.push_back(fold_lane(build, inst, lane));
    if (!lanes.back()) return {};
  }
  return build.build_vector(type, lanes);
}

void move_constant_right(Inst& inst) {
  const bool is_comparison = inst.op() == Op::icmp;
  if (!is_comparison && !inst.has(OpInfo::commutative)) return;
  std::swap(inst[0], inst[1]);
  if (is_comparison) inst.set_payload(inst.flags() | static_cast<u32>(swapped(inst.predicate())));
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

Value fold_binary(Builder& build, const Inst& inst) {
  const Inst right = build[inst[1]];
  if (right.op() != Op::constant) return {};
  if (inst.op() == Op::ptr_add && (right.bits() == 0 || build[inst[0]].op() == Op::global_address))
    return build.offset_pointer(inst[0], right.signed_bits());
  return inst.type().is_integer() ? fold_identity(inst, right.bits()) : Value();
}

Value fold_cast(Builder& build, const Inst& inst) {
  const Inst source = build[inst[0]];
  if (source.op() == Op::constant && inst.type().is_integer()) {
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

Value fold_member(Builder& build, Inst& inst) {
  // Each extraction looks past only so many insertions, or taking a long aggregate apart would be quadratic.
  constexpr u32 most_steps = 16;
  for (u32 step = 0; step < most_steps; ++step) {
    const Inst whole = build[inst[0]];
    switch (whole.op()) {
      case Op::build_aggregate: return build.function().operands(whole)[inst.payload()];
      case Op::zero_aggregate: return build.zero(inst.type());
      case Op::undef: return build.undef(inst.type());
      case Op::insert_value: break;
      default: return {};
    }
    if (whole.payload() == inst.payload()) return whole[1];
    inst[0] = whole[0];
  }
  return {};
}

}  // namespace

Value fold(Builder& build, Inst& inst) {
  const u32 operands = info(inst.op()).operands;
  if (operands == 0 || operands == OpInfo::list) return {};
  if (is_constant(build[inst[0]].op())) {
    if (const Value folded = fold_constants(build, inst)) return folded;
    move_constant_right(inst);
  }
  switch (inst.op()) {
    case Op::trunc:
    case Op::zext:
    case Op::sext:
    case Op::bitcast: return fold_cast(build, inst);
    case Op::select:
      if (build[inst[0]].op() == Op::constant) return inst[build[inst[0]].bits() ? 1 : 2];
      return inst[1] == inst[2] ? inst[1] : Value();
    case Op::extract_value: return fold_member(build, inst);
    default: return operands == 2 ? fold_binary(build, inst) : Value();
  }
}

}  // namespace lathe::ir
