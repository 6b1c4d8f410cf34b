// Lane-wise operations that the target lacks, spelled with those that it has.
//
// Each expansion is written with `emit`, so its own steps are expanded in turn. None leads back to itself: the
// chains end in the operations that vector_builder.h asks of every target.

#include "ir/fold.h"
#include "legalize/vector_builder.h"
#include "support/error.h"

namespace lathe::legalize {

using namespace ir;

namespace {

u64 sign_bit(Type type) { return u64{1} << (type.element_bits() - 1); }
bool has_float_lanes(Type type) { return type.element().is_float(); }

}  // namespace

// Some targets have wide registers for floats, but only the bitwise operations for integers in them.
bool VectorBuilder::works_in_halves(Type whole) {
  if (has_float_lanes(whole) || whole.lanes() < 2 || !legality_.has_type(halved(whole))) return false;
  const Value any = build_.undef(whole);
  return !has({Op::add, whole, any, any});
}

bool VectorBuilder::has(Op op, Type result, Type operand, u32 payload) {
  if (!legality_.has_type(operand)) return false;
  const Value any = build_.undef(operand);
  if (has({op, result, any, any, info(op).operands == 3 ? any.index : payload})) return true;
  return op != Op::convert_low && works_in_halves(operand) && has(op, halved(result), halved(operand), payload);
}

Value VectorBuilder::emit(const Inst& inst) {
  const Value result = try_emit(inst);
  if (!result) internal_error("the target has no way to ", inst.op(), ' ', inst.type());
  return result;
}

Value VectorBuilder::try_emit(const Inst& inst) {
  if (const Value folded = fold_constants(inst)) return folded;
  if (const Value simpler = simplify(inst)) return simpler;
  if (has(inst)) return build_.add(inst);
  const Value typical = inst[inst.op() == Op::lane_select];
  return works_in_halves(type(typical)) ? in_halves(inst) : expand(inst);
}

Value VectorBuilder::fold_constants(const Inst& inst) {
  auto is_constant = [&](Value value) { return function_.op(value) == Op::vector_constant; };
  if (info(inst.op()).operands != 2 || !is_constant(inst[0]) || !is_constant(inst[1]) || type(inst[0]) != inst.type())
    return {};
  Value lanes[max_register_lanes];
  for (u32 i = 0; i < inst.type().lanes(); ++i) {
    Inst scalar(inst.op(), inst.type().element(), lane(inst[0], i), lane(inst[1], i));
    // An undefined lane may be given any value, so long as this is its only use.
    for (const u32 side : {0, 1})
      if (function_.op(scalar[side]) == Op::undef) scalar[side] = build_.constant(scalar.type(), 0);
    lanes[i] = fold(build_, scalar);
    if (!lanes[i]) return {};
  }
  return build_.build_vector(inst.type(), {lanes, inst.type().lanes()});
}

// Cases that beat the general instruction even where the target has it.
Value VectorBuilder::simplify(const Inst& inst) {
  switch (inst.op()) {
    case Op::shl:
    case Op::lshr:
    case Op::ashr: return try_uniform_shift(inst.op(), inst[0], inst[1]);
    case Op::mul: {
      const std::optional<u64> factor = splat_constant(function_, inst[1]);
      return factor && std::has_single_bit(*factor) ? shift(Op::shl_all, inst[0], floor_log2(*factor)) : Value();
    }
    case Op::lane_select: {
      if (const Value mask = inverted_operand(inst[0])) return select(mask, inst[2], inst[1]);
      const Type bits = type(inst[0]);
      const bool has_zero = splat_constant(function_, inst[1]) == 0 || splat_constant(function_, inst[2]) == 0;
      const bool has_ones = splat_constant(function_, inst[1]) == low_mask(bits.element_bits());
      return has_zero || has_ones ? expand_select(inst[0], inst[1], inst[2]) : Value();
    }
    default: return {};
  }
}

Value VectorBuilder::in_halves(const Inst& inst) {
  if (inst.op() == Op::pack_signed || inst.op() == Op::pack_unsigned) {
    auto pack = [&](Value wide) {
      const Value low = half(wide, 0);
      return emit({inst.op(), halved(inst.type()), low, half(wide, 1)});
    };
    const Value low = pack(inst[0]);
    return concatenate(low, pack(inst[1]));
  }
  Value results[2];
  for (const u32 which : {0, 1}) {
    Inst narrow(inst.op(), halved(inst.type()), inst[0], inst[1], inst.payload());
    for (u32 i = 0; i < info(inst.op()).operands; ++i)
      if (type(inst[i]).is_vector()) narrow[i] = half(inst[i], which);
    results[which] = try_emit(narrow);
    if (!results[which]) return {};
  }
  return concatenate(results[0], results[1]);
}

Value VectorBuilder::expand(const Inst& inst) {
  const Op op = inst.op();
  const Value a = inst[0];
  const Value b = inst[1];
  switch (op) {
    case Op::lane_select: return expand_select(a, b, inst[2]);
    case Op::lane_compare:
      return has_float_lanes(type(a)) ? expand_float_compare(inst.predicate(), a, b)
                                      : expand_integer_compare(inst.predicate(), a, b);
    case Op::smin:
    case Op::smax:
    case Op::umin:
    case Op::umax: return expand_min_max(op, a, b);
    case Op::minnum:
    case Op::maxnum: return expand_float_min_max(inst);
    case Op::abs: return expand_abs(a);
    case Op::uadd_sat:
    case Op::usub_sat:
    case Op::sadd_sat:
    case Op::ssub_sat: return expand_saturating(op, a, b);
    case Op::fneg:
    case Op::fabs:
    case Op::copysign: return expand_sign_operation(inst);
    case Op::fmuladd: {
      const Value product = try_emit({Op::fmul, inst.type(), a, b});
      return product ? binary(Op::fadd, product, inst[2]) : Value();
    }
    case Op::bswap: return swap_bytes(a);
    case Op::shl:
    case Op::lshr:
    case Op::ashr: return expand_shift(op, a, b);
    case Op::shl_all:
    case Op::lshr_all:
    case Op::ashr_all: return expand_uniform_shift(op, a, b);
    case Op::mul: return expand_multiply(a, b);
    case Op::umul_high:
    case Op::smul_high: return expand_multiply_high(op, a, b);
    default: return {};
  }
}

// The x of `xor x, -1`, or none.
Value VectorBuilder::inverted_operand(Value mask) const {
  const Inst& inst = function_[mask];
  const bool is_not =
      inst.op() == Op::bit_xor && splat_constant(function_, inst[1]) == low_mask(inst.type().element_bits());
  return is_not ? inst[0] : Value();
}

Value VectorBuilder::invert(Value a) {
  const Value original = inverted_operand(a);
  return original ? original : binary(Op::bit_xor, a, ~u64{0});
}

Value VectorBuilder::compare(Predicate predicate, Value a, Value b) {
  return emit({Op::lane_compare, type(a).as_integer(), a, b, static_cast<u32>(predicate)});
}

Value VectorBuilder::expand_select(Value mask, Value a, Value b) {
  const Type result = type(a);
  const Type bits = type(mask);
  a = view(bits, a);
  b = view(bits, b);
  if (splat_constant(function_, b) == 0) return view(result, binary(Op::bit_and, mask, a));
  if (splat_constant(function_, a) == low_mask(bits.element_bits())) return view(result, binary(Op::bit_or, mask, b));
  if (splat_constant(function_, a) == 0) return view(result, binary(Op::bit_and, invert(mask), b));
  const Value chosen = binary(Op::bit_and, a, mask);
  return view(result, binary(Op::bit_or, chosen, binary(Op::bit_and, invert(mask), b)));
}

Value VectorBuilder::expand_integer_compare(Predicate predicate, Value a, Value b) {
  const Type whole = type(a);
  switch (predicate) {
    case Predicate::eq:
    case Predicate::sgt: return expand_double_word_compare(predicate, a, b);
    case Predicate::slt:
    case Predicate::ult:
    case Predicate::uge: return compare(swapped(predicate), b, a);
    case Predicate::ule:
      if (has(Op::lane_compare, whole, whole, static_cast<u32>(Predicate::ugt))) break;
      if (has(Op::umin, whole)) return compare(Predicate::eq, binary(Op::umin, a, b), a);
      if (has(Op::usub_sat, whole)) return compare(Predicate::eq, binary(Op::usub_sat, a, b), zero(whole));
      break;
    case Predicate::ugt: {
      if (has_zero_high_halves(a) && has_zero_high_halves(b)) return compare(Predicate::sgt, a, b);
      if (has(Op::umin, whole) || has(Op::usub_sat, whole)) break;
      const Value left = binary(Op::bit_xor, a, sign_bit(whole));
      return compare(Predicate::sgt, left, binary(Op::bit_xor, b, sign_bit(whole)));
    }
    default: break;
  }
  return invert(compare(inverse(predicate), a, b));
}

// Copies the low or the high word of each double word over the other.
Value VectorBuilder::spread_words(Value a, u32 which) {
  const Value words = view(reshaped(type(a), 32), a);
  return generate(type(words), [&](u32 lane) { return LaneSource{words, (lane & ~1U) + by_significance(which, 2)}; });
}

// Compares 64-bit lanes by their words.
Value VectorBuilder::expand_double_word_compare(Predicate predicate, Value a, Value b) {
  const Type whole = type(a);
  const Type words = reshaped(whole, 32);
  if (whole.element_bits() != 64) return {};
  if (predicate == Predicate::eq) {
    const Value left = view(words, a);
    const Value equal = compare(Predicate::eq, left, view(words, b));
    const Value other = generate(words, [&](u32 lane) { return LaneSource{equal, lane ^ 1}; });
    return view(whole, binary(Op::bit_and, equal, other));
  }
  if (splat_constant(function_, a) == 0) return sign_mask(b);
  // The low words are unsigned, which flipping their top bits makes up for.
  const Value left = view(words, binary(Op::bit_xor, a, u64{1} << 31));
  const Value right = view(words, binary(Op::bit_xor, b, u64{1} << 31));
  const Value greater = compare(Predicate::sgt, left, right);
  const Value high_equal = spread_words(compare(Predicate::eq, left, right), 1);
  const Value low_decides = binary(Op::bit_and, high_equal, spread_words(greater, 0));
  return view(whole, binary(Op::bit_or, low_decides, spread_words(greater, 1)));
}

Value VectorBuilder::expand_float_compare(Predicate predicate, Value a, Value b) {
  const Type mask = type(a).as_integer();
  auto has_predicate = [&](Predicate other) { return has(Op::lane_compare, mask, type(a), static_cast<u32>(other)); };
  if (predicate == Predicate::f_false) return zero(mask);
  if (predicate == Predicate::f_true) return build_.constant(mask, ~u64{0});
  if (!has_predicate(Predicate::f_oeq)) return {};
  if (has_predicate(swapped(predicate))) return compare(swapped(predicate), b, a);
  if (predicate >= Predicate::f_uno) return invert(compare(inverse(predicate), a, b));
  if (predicate == Predicate::f_ord) {
    const Value is_number = compare(Predicate::f_oeq, a, a);
    return a == b ? is_number : binary(Op::bit_and, is_number, compare(Predicate::f_oeq, b, b));
  }
  if (predicate != Predicate::f_one) return {};
  const Value less = compare(Predicate::f_olt, a, b);
  return binary(Op::bit_or, less, compare(Predicate::f_olt, b, a));
}

Value VectorBuilder::expand_min_max(Op op, Value a, Value b) {
  const bool is_unsigned = op == Op::umin || op == Op::umax;
  const bool is_minimum = op == Op::umin || op == Op::smin;
  if (is_unsigned && has(Op::usub_sat, type(a))) {
    const Value excess = binary(Op::usub_sat, a, b);
    return is_minimum ? binary(Op::sub, a, excess) : binary(Op::add, b, excess);
  }
  const Value greater = compare(is_unsigned ? Predicate::ugt : Predicate::sgt, a, b);
  return is_minimum ? select(greater, b, a) : select(greater, a, b);
}

// The first choice gives `a` if either is a NaN, which leaves only the case where `a` is one.
Value VectorBuilder::expand_float_min_max(const Inst& inst) {
  const Value a = inst[0];
  const Value b = inst[1];
  if (!has(Op::lane_compare, type(a).as_integer(), type(a), static_cast<u32>(Predicate::f_oeq))) return {};
  const Value b_wins = inst.op() == Op::minnum ? compare(Predicate::f_olt, b, a) : compare(Predicate::f_olt, a, b);
  const Value chosen = select(b_wins, b, a);
  return inst.flags() & flag::no_nans ? chosen : select(compare(Predicate::f_uno, a, a), b, chosen);
}

Value VectorBuilder::expand_abs(Value a) {
  for (const Op choice : {Op::smax, Op::umin})
    if (has(choice, type(a))) return binary(choice, a, binary(Op::sub, zero(type(a)), a));
  const Value sign = sign_mask(a);
  return binary(Op::sub, binary(Op::bit_xor, a, sign), sign);
}

Value VectorBuilder::expand_saturating(Op op, Value a, Value b) {
  const Type whole = type(a);
  if (op == Op::usub_sat && has(Op::umax, whole)) return binary(Op::sub, binary(Op::umax, a, b), b);
  const Value wrapped = binary(op == Op::uadd_sat || op == Op::sadd_sat ? Op::add : Op::sub, a, b);
  if (op == Op::uadd_sat) return binary(Op::bit_or, wrapped, compare(Predicate::ugt, a, wrapped));
  if (op == Op::usub_sat) return binary(Op::bit_and, wrapped, compare(Predicate::ugt, a, b));
  // It overflowed if it moved the other way than it should have, and then its sign is the wrong one.
  const Value fell = compare(Predicate::sgt, a, wrapped);
  const Value should_fall = compare(op == Op::sadd_sat ? Predicate::slt : Predicate::sgt, b, zero(whole));
  const Value limit = binary(Op::bit_xor, sign_mask(wrapped), sign_bit(whole));
  return select(binary(Op::bit_xor, fell, should_fall), limit, wrapped);
}

Value VectorBuilder::expand_sign_operation(const Inst& inst) {
  const Type bits = inst.type().as_integer();
  const u64 sign = sign_bit(bits);
  const Value a = view(bits, inst[0]);
  Value result = inst.op() == Op::fneg ? binary(Op::bit_xor, a, sign) : binary(Op::bit_and, a, ~sign);
  if (inst.op() == Op::copysign) result = binary(Op::bit_or, result, binary(Op::bit_and, view(bits, inst[1]), sign));
  return view(inst.type(), result);
}

Value VectorBuilder::swap_bytes(Value a) {
  const Value bytes = view(reshaped(type(a), 8), a);
  const u32 last = type(a).element_bits() / 8 - 1;
  return view(type(a), generate(type(bytes), [&](u32 lane) { return LaneSource{bytes, lane ^ last}; }));
}

}  // namespace lathe::legalize
