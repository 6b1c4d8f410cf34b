// NEON's arithmetic on integer lanes.
//
// An instruction is a shape, which reads and writes the registers, applied to a function of lanes. Nothing is computed
// in wider lanes than the instruction has, except the products that it halves.

#include "lift/semantics/lifter.h"

namespace lathe::lift {
namespace {

using namespace ir;
using enum Predicate;

using Unary = Term (*)(Term a, bool is_signed);
using Binary = Term (*)(Term a, Term b, bool is_signed);
using ByConstant = Term (*)(Term a, u32 amount, bool is_signed);

// ---- Functions of lanes

template <Op if_signed, Op if_unsigned = if_signed>
Term plain(Term a, Term b, bool is_signed) {
  return a.apply(is_signed ? if_signed : if_unsigned, b);
}
constexpr Binary add = plain<Op::add>;
constexpr Binary subtract = plain<Op::sub>;
constexpr Binary multiply = plain<Op::mul>;
constexpr Binary add_saturating = plain<Op::sadd_sat, Op::uadd_sat>;
constexpr Binary subtract_saturating = plain<Op::ssub_sat, Op::usub_sat>;
constexpr Binary maximum = plain<Op::smax, Op::umax>;
constexpr Binary minimum = plain<Op::smin, Op::umin>;

Term replace(Term, Term b, bool) { return b; }

template <Op op>
Term with_inverse(Term a, Term b, bool) {
  return a.apply(op, ~b);
}

template <Predicate if_signed, Predicate if_unsigned = if_signed>
Term mask(Term a, Term b, bool is_signed) {
  return a.is(is_signed ? if_signed : if_unsigned, b).sext(a.type());
}

Term shares_bits(Term a, Term b, bool) { return (a & b).is(ne, 0).sext(a.type()); }

Term rounded_average(Term a, Term b, bool is_signed) {
  const Term either = a | b;
  return either - shift_right(a ^ b, 1, is_signed);
}

// Of polynomials over one bit, with eight terms.
Term multiply_without_carries(Term a, Term b, bool) {
  Term total = a.constant(0);
  for (u32 bit = 0; bit < 8; ++bit) total = (b & 1 << bit).is(ne, 0).select(a << bit, a.constant(0)) ^ total;
  return total;
}

// The high half of twice the product. Only the square of the least number overflows.
template <bool rounds>
Term doubled_high(Term a, Term b, bool) {
  const Type wide = widened(a.type());
  const Term left = a.sext(wide);
  Term product = left * b.sext(wide);
  if (rounds) product = product + (u64{1} << (a.width() - 2));
  const Term high = (product >> (a.width() - 1)).zext(a.type());
  return high + high.is(eq, high.sign_bit()).sext(a.type());
}

// These give lanes twice as wide.
template <Binary operation>
Term on_widened(Term a, Term b, bool is_signed) {
  const Type wide = widened(b.type());
  const Term left = a.extend(is_signed, wide);
  return operation(left, b.extend(is_signed, wide), is_signed);
}
constexpr Binary long_product = on_widened<multiply>;

Term long_difference(Term a, Term b, bool is_signed) { return difference(a, b, is_signed).zext(widened(a.type())); }

Term long_polynomial_product(Term a, Term b, bool) { return on_widened<multiply_without_carries>(a, b, false); }

Term doubled_long_product(Term a, Term b, bool) {
  const Term product = long_product(a, b, true);
  return product.apply(Op::sadd_sat, product);
}

// These give lanes half as wide.
Term truncate(Term a, bool) { return a.zext(narrowed(a.type())); }

Term saturate(Term a, bool is_signed) {
  const u32 bits = a.width() / 2;
  return truncate(is_signed ? clamp(a, bits, true) : a.apply(Op::umin, a.constant(low_mask(bits))), is_signed);
}

Term saturate_to_unsigned(Term a, bool) { return truncate(clamp(a, a.width() / 2, false), false); }

template <Op op>
Term alone(Term a, bool) {
  return a.apply(op);
}
Term negate(Term a, bool) { return -a; }
Term negate_saturating(Term a, bool) { return a.constant(0).apply(Op::ssub_sat, a); }
Term absolute_saturating(Term a, bool) { return a.apply(Op::smax, negate_saturating(a, true)); }
Term count_sign_bits(Term a, bool) { return (a ^ a.sign_mask()).apply(Op::ctlz) - 1; }

// ---- Shifts. An amount may be as large as the width, or in a register larger.

// The last step of a shift to the right, whose lost bit says whether to round up.
Term last_step(Term a, bool rounds, bool is_signed) {
  const Term moved = shift_right(a, 1, is_signed);
  return rounds ? moved + (a & 1) : moved;
}

Term shift_right_rounding(Term a, u32 amount, bool is_signed) {
  return last_step(shift_right(a, amount - 1, is_signed), true, is_signed);
}

Term shift_left(Term a, u32 amount, bool) { return a << amount; }

// `restored` is `moved` shifted back.
Term saturate_shift(Term a, Term moved, Term restored, bool is_signed) {
  const Term limit = is_signed ? a.sign_mask() ^ a.signed_max() : a.ones();
  return restored.is(eq, a).select(moved, limit);
}

Term shift_left_saturating(Term a, u32 amount, bool is_signed) {
  const Term moved = a << amount;
  return saturate_shift(a, moved, shift_right(moved, amount, is_signed), is_signed);
}

Term shift_left_to_unsigned(Term a, u32 amount, bool) {
  return shift_left_saturating(a.apply(Op::smax, a.constant(0)), amount, false);
}

Term shift_lanes(Op op, Term a, Term amounts) {
  const Term bounded = amounts.apply(Op::umin, amounts.constant(a.width() - 1));
  const Term moved = a.apply(op, bounded);
  return op == Op::ashr ? moved : bounded.is(eq, amounts).select(moved, a.constant(0));
}

// The low byte of each lane of `b` is a signed distance to the left.
template <bool saturates, bool rounds>
Term shift_either_way(Term a, Term b, bool is_signed) {
  const Op to_right = is_signed ? Op::ashr : Op::lshr;
  const Term distance = (b << (b.width() - 8)).ashr(b.width() - 8);
  Term left = shift_lanes(Op::shl, a, distance);
  if (saturates) left = saturate_shift(a, left, shift_lanes(to_right, left, distance), is_signed);
  const Term right = last_step(shift_lanes(to_right, a, ~distance), rounds, is_signed);
  return distance.is_negative().select(right, left);
}

// ---- Shapes

// Logic has no size of lane, and any will do.
Type lane_or_word(const Lifter& lifter) {
  return lifter.find(arm::OperandType::size) ? lifter.lane_type() : types::i32;
}

// Writes a result, or what `accumulate` makes of the destination and it.
template <Binary accumulate>
void deliver(Lifter& lifter, Term result) {
  if constexpr (accumulate == replace)
    lifter.set(0, result);
  else
    lifter.set(0, accumulate(lifter.read(lifter.reg(0), result.type()), result, true));
}

template <Unary operation>
void unary(Lifter& lifter) {
  lifter.set(0, operation(lifter.lanes(1, lifter.lane_type()), true));
}

// The second operand may be a lane, or the constant 0.
template <Binary operation, Binary accumulate = replace>
void binary(Lifter& lifter) {
  const Term a = lifter.lanes(1, lane_or_word(lifter));
  const Term b = lifter.register_count() == 2 ? a.constant(0) : lifter.last_like(a);
  deliver<accumulate>(lifter, operation(a, b, lifter.is_signed()));
}

// The first operand's lanes are wide already.
template <Binary operation>
void wide(Lifter& lifter) {
  const Term a = lifter.lanes(1, widened(lifter.lane_type()));
  lifter.set(0, on_widened<operation>(a, lifter.lanes(2, lifter.lane_type()), lifter.is_signed()));
}

template <Op op, bool rounds>
void high_half(Lifter& lifter) {
  const Type lane = lifter.lane_type();
  const Term a = lifter.lanes(1, widened(lane));
  Term result = a.apply(op, lifter.last_like(a));
  if (rounds) result = result + (u64{1} << (lane.bits() - 1));
  lifter.set(0, truncate(result >> lane.bits(), false));
}

template <Binary operation>
void pairwise(Lifter& lifter) {
  const Term a = lifter.lanes(1, lifter.lane_type());
  const Term b = lifter.last_like(a);
  const Term even = permute(a, b, a.type().lanes(), [](u32 lane) { return lane * 2; });
  const Term odd = permute(a, b, a.type().lanes(), [](u32 lane) { return lane * 2 + 1; });
  lifter.set(0, operation(even, odd, lifter.is_signed()));
}

template <Binary accumulate>
void add_pairs_long(Lifter& lifter) {
  const u32 bits = lifter.lane_type().bits();
  const Term pairs = lifter.lanes(1, Type::integer(2 * bits));
  const Term low = lifter.is_signed() ? (pairs << bits).ashr(bits) : pairs & low_mask(bits);
  deliver<accumulate>(lifter, low + shift_right(pairs, bits, lifter.is_signed()));
}

template <ByConstant operation, Binary accumulate = replace>
void by_constant(Lifter& lifter) {
  deliver<accumulate>(lifter, operation(lifter.lanes(1, lifter.lane_type()), lifter.immediate(), lifter.is_signed()));
}

template <ByConstant with_constant, Binary with_register>
void by_constant_or_register(Lifter& lifter) {
  lifter.register_count() == 2 ? by_constant<with_constant>(lifter) : binary<with_register>(lifter);
}

template <Unary narrow, ByConstant shift = shift_right>
void narrowing(Lifter& lifter) {
  const Term a = lifter.lanes(1, widened(lifter.lane_type()));
  const u32 amount = lifter.find(arm::OperandType::imm).value_or(0);
  lifter.set(0, narrow(shift(a, amount, lifter.is_signed()), lifter.is_signed()));
}

void widening(Lifter& lifter) {
  const Term a = lifter.lanes(1, lifter.lane_type());
  const u32 implied = lifter.inst.opcode == arm::VSHLL_whole ? a.width() : 0;
  lifter.set(0, a.extend(lifter.is_signed(), widened(a.type()))
                    << lifter.find(arm::OperandType::imm).value_or(implied));
}

template <bool is_left>
void shift_and_insert(Lifter& lifter) {
  const Term a = lifter.lanes(1, lifter.lane_type());
  const u32 amount = lifter.immediate();
  const Term kept = lifter.read(lifter.reg(0), a.type()) & (is_left ? low_mask(amount) : ~low_mask(a.width() - amount));
  lifter.set(0, kept | (is_left ? a << amount : shift_right(a, amount, false)));
}

// The arguments are places of registers.
template <u32 chooser, u32 if_set, u32 if_clear>
void select_bits(Lifter& lifter) {
  const Term mask = lifter.lanes(chooser, types::i32);
  const Term chosen = lifter.lanes(if_set, types::i32) & mask;
  lifter.set(0, chosen | (~mask & lifter.lanes(if_clear, types::i32)));
}

// `vmov q0, q1` is a `vorr`, and `veor` is one way to clear a register without reading it.
template <Op op>
void logic(Lifter& lifter) {
  if (lifter.reg(1) != lifter.reg(2)) return binary<plain<op>>(lifter);
  const Type type = Lifter::filling(lifter.bits(0), types::i32);
  lifter.set(0, op == Op::bit_xor ? lifter.constant(type, 0) : lifter.read(lifter.reg(1), type));
}

// ---- Immediates, whose mnemonic ends in the size of their lanes

Term immediate_lanes(const Lifter& lifter) {
  if (const std::optional<u32> bytes = lifter.find(arm::OperandType::byte_mask)) {
    u64 bits = 0;
    for (u32 at = 0; at < 8; ++at) bits |= u64{*bytes >> at & 1} * 0xff << at * 8;
    return lifter.constant(Lifter::filling(lifter.bits(0), types::i64), bits);
  }
  const char last = lifter.mnemonic().back();
  const Type lane = last == '8' ? types::i8 : last == '6' ? types::i16 : types::i32;
  return lifter.constant(Lifter::filling(lifter.bits(0), lane), *lifter.find(arm::OperandType::lane_bits));
}

template <Binary accumulate, bool inverts>
void with_immediate(Lifter& lifter) {
  const Term value = immediate_lanes(lifter);
  deliver<accumulate>(lifter, inverts ? ~value : value);
}

constexpr Operation operations[] = {
    {"vand", logic<Op::bit_and>},
    {"vorr", logic<Op::bit_or>},
    {"veor", logic<Op::bit_xor>},
    {"vbic", binary<with_inverse<Op::bit_and>>},
    {"vorn", binary<with_inverse<Op::bit_or>>},
    {"vmvn", [](Lifter& l) { l.set(0, ~l.lanes(1, types::i32)); }},
    {"vbsl", select_bits<0, 1, 2>},
    {"vbit", select_bits<2, 1, 0>},
    {"vbif", select_bits<2, 0, 1>},
    {"vmov.i", with_immediate<replace, false>},
    {"vmvn.i", with_immediate<replace, true>},
    {"vorr.i", with_immediate<plain<Op::bit_or>, false>},
    {"vbic.i", with_immediate<plain<Op::bit_and>, true>},

    {"vadd", binary<add>},
    {"vsub", binary<subtract>},
    {"vqadd", binary<add_saturating>},
    {"vqsub", binary<subtract_saturating>},
    {"vhadd", binary<halved_sum>},
    {"vrhadd", binary<rounded_average>},
    {"vhsub", binary<halved_difference>},
    {"vabd", binary<difference>},
    {"vaba", binary<difference, add>},
    {"vmax", binary<maximum>},
    {"vmin", binary<minimum>},
    {"vaddl", binary<on_widened<add>>},
    {"vsubl", binary<on_widened<subtract>>},
    {"vabdl", binary<long_difference>},
    {"vabal", binary<long_difference, add>},
    {"vaddw", wide<add>},
    {"vsubw", wide<subtract>},
    {"vaddhn", high_half<Op::add, false>},
    {"vraddhn", high_half<Op::add, true>},
    {"vsubhn", high_half<Op::sub, false>},
    {"vrsubhn", high_half<Op::sub, true>},
    {"vpadd", pairwise<add>},
    {"vpmax", pairwise<maximum>},
    {"vpmin", pairwise<minimum>},
    {"vpaddl", add_pairs_long<replace>},
    {"vpadal", add_pairs_long<add>},

    {"vceq", binary<mask<eq>>},
    {"vcge", binary<mask<sge, uge>>},
    {"vcgt", binary<mask<sgt, ugt>>},
    {"vcle", binary<mask<sle>>},
    {"vclt", binary<mask<slt>>},
    {"vtst", binary<shares_bits>},

    {"vmul", binary<multiply>},
    {"vmla", binary<multiply, add>},
    {"vmls", binary<multiply, subtract>},
    {"vmull", binary<long_product>},
    {"vmlal", binary<long_product, add>},
    {"vmlsl", binary<long_product, subtract>},
    {"vmul.p", binary<multiply_without_carries>},
    {"vmull.p", binary<long_polynomial_product>},
    {"vqdmulh", binary<doubled_high<false>>},
    {"vqrdmulh", binary<doubled_high<true>>},
    {"vqdmull", binary<doubled_long_product>},
    {"vqdmlal", binary<doubled_long_product, add_saturating>},
    {"vqdmlsl", binary<doubled_long_product, subtract_saturating>},

    {"vabs", unary<alone<Op::abs>>},
    {"vneg", unary<negate>},
    {"vqabs", unary<absolute_saturating>},
    {"vqneg", unary<negate_saturating>},
    {"vclz", unary<alone<Op::ctlz>>},
    {"vcls", unary<count_sign_bits>},
    {"vcnt", unary<alone<Op::ctpop>>},

    {"vshl", by_constant_or_register<shift_left, shift_either_way<false, false>>},
    {"vqshl", by_constant_or_register<shift_left_saturating, shift_either_way<true, false>>},
    {"vrshl", binary<shift_either_way<false, true>>},
    {"vqrshl", binary<shift_either_way<true, true>>},
    {"vqshlu", by_constant<shift_left_to_unsigned>},
    {"vshr", by_constant<shift_right>},
    {"vsra", by_constant<shift_right, add>},
    {"vrshr", by_constant<shift_right_rounding>},
    {"vrsra", by_constant<shift_right_rounding, add>},
    {"vsli", shift_and_insert<true>},
    {"vsri", shift_and_insert<false>},
    {"vmovl vshll", widening},
    {"vmovn vshrn", narrowing<truncate>},
    {"vqmovn vqshrn", narrowing<saturate>},
    {"vqmovun vqshrun", narrowing<saturate_to_unsigned>},
    {"vrshrn", narrowing<truncate, shift_right_rounding>},
    {"vqrshrn", narrowing<saturate, shift_right_rounding>},
    {"vqrshrun", narrowing<saturate_to_unsigned, shift_right_rounding>},
};

}  // namespace

constinit const Span<const Operation> vector_operations = operations;

}  // namespace lathe::lift
