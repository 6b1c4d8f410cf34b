// Floating point, in VFP and in NEON.
//
// The two differ in how they treat operands and results, not in their operations. NEON flushes denormals to zero and
// gives only the default NaN. VFP follows IEEE 754, as IR does, except that IR leaves open the sign of a NaN that an
// operation makes: ARM's is positive and x86's negative. The Processor says which of these corrections it wants.

#include "legalize/float_format.h"
#include "lift/semantics/lifter.h"

namespace lathe::lift {
namespace {

using namespace ir;
using arm::OperandType;
using enum Predicate;

constexpr u32 single_sign = 0x80000000;
constexpr u32 single_exponent = 0x7f800000;

Term number(Term like, double value) {
  return like.constant(like.width() == 32 ? std::bit_cast<u32>(static_cast<float>(value)) : std::bit_cast<u64>(value));
}
u64 quiet_nan_bits(Term like) {
  return like.width() == 64 ? 0x7ff8000000000000 : like.width() == 32 ? 0x7fc00000 : 0x7e00;
}
Term default_nan(Term like) { return like.constant(quiet_nan_bits(like)); }
Term is_nan(Term a) { return a.is(f_uno, a); }
Term is_quiet_nan(Term a) { return (a.as_integer() & quiet_nan_bits(a)).is(eq, quiet_nan_bits(a)); }

// The arithmetic of the instruction at hand.
class Unit {
 public:
  explicit Unit(Lifter& lifter)
      : lifter_(lifter),
        is_neon_(arm::required_features[lifter.inst.opcode].has(arm::Feature::neon)),
        lane_(lifter.mnemonic().ends_with("64") ? types::f64 : types::f32) {}

  Term bits(u32 place) const { return lifter_.lanes(place, lane_); }  // Never flushed.
  Term operand(u32 place) const { return input(bits(place)); }
  // The last operand, which may be a lane or the constant 0.
  Term last_like(Term other) const {
    return lifter_.syntax().ends_with("#0") ? other.constant(0) : input(lifter_.last_like(other));
  }

  Term input(Term a) const { return is_own_result(a) ? a : flush(a); }
  // A result whose operands were all numbers if `are_numbers` says so.
  template <typename AreNumbers>
  Term output(Term result, AreNumbers are_numbers, bool is_negated = false) const {
    if (is_neon_) result = standard(flush(result));
    const Term final = is_negated ? result.apply(Op::fneg) : result;
    if (is_neon_ || !lifter_.processor.corrects_nans) return final;
    const Term nan = is_negated ? default_nan(result).apply(Op::fneg) : default_nan(result);
    return (is_nan(result) & are_numbers()).select(nan, final);
  }
  // For a result that cannot be a denormal or a new NaN.
  Term standard(Term result) const {
    return is_neon_ && lifter_.processor.follows_neon ? is_nan(result).select(default_nan(result), result) : result;
  }

  // Even of a NaN. The `freeze` keeps a sum with it from becoming a difference, which would leave a NaN's sign alone.
  Term negated(Term a) const {
    const Term result = a.apply(Op::fneg);
    return !is_neon_ && lifter_.processor.corrects_nans ? result.apply(Op::freeze) : result;
  }

  Term compute(Op op, Term a, Term b, bool is_negated = false) const {
    return output(a.apply(op, b), [&] { return a.is(f_ord, b); }, is_negated);
  }

 private:
  Term flush(Term a) const {
    if (!is_neon_ || !lifter_.processor.follows_neon) return a;
    const Term bits = a.as_integer();
    const Term dropped = (bits & single_exponent).is(eq, 0).sext(bits.type()) >> 1;
    return (bits & ~dropped).bitcast(a.type());
  }

  // Whether it came from `output`, which spares a chain of operations most of its flushing.
  bool is_own_result(Term a) const {
    const Function& function = lifter_.build.function();
    const Inst& inst = function[a];
    if (inst.op() != Op::select || function.op(inst[1]) != Op::vector_constant) return false;
    const Inst& test = function[inst[0]];
    return test.op() == Op::fcmp && test.predicate() == f_uno && test[0] == inst[2] && test[1] == inst[2] &&
           function.op(inst[2]) == Op::bitcast;
  }

  Lifter& lifter_;
  const bool is_neon_;
  const Type lane_;
};

// ---- Arithmetic

using Binary = Term (*)(const Lifter&, const Unit&, Term, Term);

template <Op op, bool is_negated = false>
Term rounded(const Lifter&, const Unit& unit, Term a, Term b) {
  return unit.compute(op, a, b, is_negated);
}

template <Op op>
Term extreme(const Lifter&, const Unit& unit, Term a, Term b) {
  return unit.standard(a.apply(op, b));
}

// Unlike IR's `maxnum`, ARM's tells the zeros apart, and a signalling NaN does not give way.
template <bool is_maximum>
Term extreme_number(const Lifter& lifter, const Unit& unit, Term a, Term b) {
  if (!lifter.processor.corrects_nans && !lifter.processor.follows_neon)
    return a.apply(is_maximum ? Op::maxnum : Op::minnum, b);
  const Term left = is_quiet_nan(a).select(b, a);
  const Term right = is_quiet_nan(b).select(left, b);
  const Term nan = left.apply(Op::fadd, right);
  return unit.standard(left.is(f_uno, right).select(nan, left.apply(is_maximum ? Op::maximum : Op::minimum, right)));
}

Term distance(const Lifter&, const Unit& unit, Term a, Term b) { return unit.compute(Op::fsub, a, b).apply(Op::fabs); }

// A step of Newton's method for a reciprocal or a reciprocal square root, in which infinity times zero is zero.
template <bool is_root>
Term newton_step(const Lifter&, const Unit& unit, Term a, Term b) {
  const Term raw = unit.compute(Op::fmul, a, b);
  const Term product = (is_nan(raw) & a.is(f_ord, b)).select(a.constant(0), raw);
  const Term rest = number(a, is_root ? 3 : 2).apply(Op::fsub, product);
  return unit.standard(is_root ? rest.apply(Op::fmul, number(a, 0.5)) : rest);
}

template <Predicate predicate, bool is_absolute = false>
Term mask(const Lifter&, const Unit&, Term a, Term b) {
  if (is_absolute) a = a.apply(Op::fabs), b = b.apply(Op::fabs);
  return a.is(predicate, b).sext(a.type().as_integer());
}

template <Binary operation>
void binary(Lifter& lifter) {
  const Unit unit(lifter);
  const Term a = unit.operand(1);
  lifter.set(0, operation(lifter, unit, a, unit.last_like(a)));
}

template <Binary operation>
void pairwise(Lifter& lifter) {
  const Unit unit(lifter);
  const Term a = unit.operand(1);
  const Term b = unit.operand(2);
  const Term even = permute(a, b, 2, [](u32 lane) { return lane * 2; });
  lifter.set(0, operation(lifter, unit, even, permute(a, b, 2, [](u32 lane) { return lane * 2 + 1; })));
}

// The product is rounded before it is added.
template <bool negates_product, bool negates_total>
void accumulate(Lifter& lifter) {
  const Unit unit(lifter);
  const Term total = negates_total ? unit.negated(unit.operand(0)) : unit.operand(0);
  const Term a = unit.operand(1);
  lifter.set(0, unit.compute(Op::fadd, total, unit.compute(Op::fmul, a, unit.last_like(a), negates_product)));
}

template <bool negates_product, bool negates_total>
void accumulate_fused(Lifter& lifter) {
  const Unit unit(lifter);
  const Term total = negates_total ? unit.negated(unit.operand(0)) : unit.operand(0);
  const Term a = negates_product ? unit.negated(unit.operand(1)) : unit.operand(1);
  const Term b = unit.operand(2);
  const Term result = lifter.wrap(lifter.build.ternary(Op::fma, a.type(), a, b, total));
  lifter.set(0, unit.output(result, [&] { return a.is(f_ord, b) & total.is(f_ord, total); }));
}

template <Op op>
void change_sign(Lifter& lifter) {
  lifter.set(0, Unit(lifter).bits(1).apply(op));
}

void square_root(Lifter& lifter) {
  const Term a = Unit(lifter).operand(1);
  const Term root = a.apply(Op::sqrt);
  lifter.set(0, lifter.processor.corrects_nans ? a.is(f_olt, 0).select(default_nan(a), root) : root);
}

void compare(Lifter& lifter) {
  const Unit unit(lifter);
  const Term a = unit.operand(0);
  const Term b = unit.last_like(a);
  constexpr Predicate predicates[] = {f_olt, f_oeq, f_uge, f_uno};
  for (u32 i = 0; i < 4; ++i) lifter.set_flag(float_n + i, [&] { return a.is(predicates[i], b); });
}

// ---- Estimates, as the manual's RecipEstimate and RecipSqrtEstimate define them. They take and give nine bits, the
// top one of which is a half and a whole. A float has bits enough that rounding never reaches the next integer.

Term divided_into(double dividend, Term divisor) {
  const Term as_float = divisor.cast(Op::sitofp, divisor.type().with_element(types::f32));
  return number(as_float, dividend).apply(Op::fdiv, as_float);
}

Term reciprocal_estimate(Term a) { return (divided_into(1 << 19, a << 1 | 1).cast(Op::fptosi, a.type()) + 1) >> 1; }

Term reciprocal_root_estimate(Term a) {
  const Term middle = a.is(slt, 256).select(a << 1 | 1, (a | 1) << 1);
  return (divided_into(1 << 28, middle).apply(Op::sqrt).cast(Op::fptosi, a.type()) + 1) >> 1;
}

template <bool is_root>
void estimate_fraction(Lifter& lifter) {
  const Term a = lifter.lanes(1, types::i32);
  const Term estimate = is_root ? reciprocal_root_estimate(a >> 23) : reciprocal_estimate(a >> 23);
  lifter.set(0, (a >> (is_root ? 30 : 31)).is(eq, 0).select(a.ones(), estimate << 23));
}

void estimate_reciprocal(Lifter& lifter) {
  const Term a = lifter.lanes(1, types::f32);
  const Term bits = a.as_integer();
  const Term exponent = bits >> 23 & 255;
  const Term fraction = (reciprocal_estimate((bits >> 15 & 255) | 256) & 255) << 15;
  const Term normal = (exponent.constant(253) - exponent) << 23 | fraction;
  const Term finite = exponent.is(sgt, 252).select(bits.constant(0), normal);
  const Term magnitude = exponent.is(eq, 0).select(bits.constant(single_exponent), finite);
  lifter.set(0, is_nan(a).select(default_nan(a), (magnitude | (bits & single_sign)).bitcast(a.type())));
}

void estimate_reciprocal_root(Lifter& lifter) {
  const Term a = lifter.lanes(1, types::f32);
  const Term bits = a.as_integer();
  const Term exponent = bits >> 23 & 255;
  const Term leading = (bits >> 15 & 255) | 256;
  const Term scaled = (exponent & 1).is(eq, 0).select(leading, leading >> 1);
  const Term normal = (exponent.constant(380) - exponent) >> 1 << 23 | (reciprocal_root_estimate(scaled) & 255) << 15;
  const Term positive = exponent.is(eq, 255).select(bits.constant(0), normal);
  const Term nonzero = a.is(f_ult, 0).select(default_nan(a).as_integer(), positive);
  lifter.set(0, exponent.is(eq, 0).select((bits & single_sign) | single_exponent, nonzero).bitcast(a.type()));
}

// ---- Conversions

// One of the two types in a mnemonic such as `vcvt.s32.f64`.
struct NumberType {
  Type lane;
  bool is_signed;
};

NumberType parse_type(const Lifter& lifter, std::string_view text) {
  if (text[0] == '$') return {types::i32, lifter.is_signed()};
  const u32 bits = text[1] == '1' ? 16 : text[1] == '3' ? 32 : 64;
  if (text[0] != 'f') return {Type::integer(bits), text[0] == 's'};
  return {bits == 16 ? types::f16 : bits == 32 ? types::f32 : types::f64, true};
}

// Multiplies by two to the power of the number of bits after a fixed point, or of its negation.
Term scale(const Lifter& lifter, Term a, i32 direction) {
  const i32 places = lifter.find(OperandType::imm).value_or(0);
  return places ? a.apply(Op::fmul, legalize::power_of_two(lifter.build, a.type(), direction * places)) : a;
}

void convert_from_integer(Lifter& lifter, NumberType from, Type to) {
  const bool is_in_vector = lifter.bits(0) > to.bits();
  const Term bits = is_in_vector ? lifter.lanes(1, from.lane) : lifter.read(lifter.reg(1), types::i32).zext(from.lane);
  lifter.set(0, scale(lifter, bits.cast(from.is_signed ? Op::sitofp : Op::uitofp, bits.type().with_element(to)), -1));
}

// A denormal gives zero, flushed or not.
void convert_to_integer(Lifter& lifter, Type from, NumberType to) {
  Term a = scale(lifter, lifter.lanes(1, from), 1);
  if (lifter.mnemonic().starts_with("vcvtr")) a = a.apply(Op::rint);
  const Term result = a.cast(to.is_signed ? Op::fptosi_sat : Op::fptoui_sat, a.type().with_element(to.lane));
  lifter.set(0, a.type().is_vector() ? result : result.extend(to.is_signed, Type::integer(lifter.bits(0))));
}

// A half is never flushed, and a denormal float is too small for one.
void convert_float(Lifter& lifter, Type from, Type to) {
  const Term a = lifter.lanes(1, from);
  const Term result = a.cast(to.bits() > from.bits() ? Op::fpext : Op::fptrunc, a.type().with_element(to));
  lifter.set(0, Unit(lifter).standard(result));
}

void convert(Lifter& lifter) {
  const std::string_view name = lifter.mnemonic();
  const NumberType to = parse_type(lifter, name.substr(name.find('.') + 1));
  const NumberType from = parse_type(lifter, name.substr(name.rfind('.') + 1));
  if (from.lane.is_integer()) return convert_from_integer(lifter, from, to.lane);
  if (to.lane.is_integer()) return convert_to_integer(lifter, from.lane, to);
  convert_float(lifter, from.lane, to.lane);
}

template <u32 shift>
void widen_half(Lifter& lifter) {
  const Term bits = (lifter.lanes(1, types::i32) >> shift).zext(types::i16);
  lifter.set(0, bits.bitcast(types::f16).cast(Op::fpext, types::f32));
}

template <u32 shift>
void narrow_to_half(Lifter& lifter) {
  const Term bits = lifter.lanes(1, types::f32).cast(Op::fptrunc, types::f16).as_integer().zext(types::i32);
  const Term old = lifter.wrap(lifter.processor.read_to_merge(lifter.reg(0), types::i32));
  lifter.set(0, (old & 0xffff0000U >> shift) | bits << shift);
}

// ---- Moves

// The manual's VFPExpandImm: a sign, three bits of exponent and four of fraction.
double expand_immediate(u32 bits) {
  const double magnitude = ((16 + (bits & 15)) << ((bits >> 4 & 7) ^ 4)) / 128.0;
  return bits & 0x80 ? -magnitude : magnitude;
}

void move(Lifter& lifter) {
  const std::optional<u32> bits = lifter.find(OperandType::float8);
  if (!bits) return lifter.set(0, Unit(lifter).bits(1));
  const Type lane = lifter.mnemonic().ends_with("64") ? types::f64 : types::f32;
  lifter.set(0, number(lifter.constant(Lifter::filling(lifter.bits(0), lane), 0), expand_immediate(*bits)));
}

constexpr Operation operations[] = {
    {"vadd.f", binary<rounded<Op::fadd>>},
    {"vsub.f", binary<rounded<Op::fsub>>},
    {"vmul.f", binary<rounded<Op::fmul>>},
    {"vnmul.f", binary<rounded<Op::fmul, true>>},
    {"vdiv.f", binary<rounded<Op::fdiv>>},
    {"vabd.f", binary<distance>},
    {"vmax.f", binary<extreme<Op::maximum>>},
    {"vmin.f", binary<extreme<Op::minimum>>},
    {"vmaxnm.f", binary<extreme_number<true>>},
    {"vminnm.f", binary<extreme_number<false>>},
    {"vpadd.f", pairwise<rounded<Op::fadd>>},
    {"vpmax.f", pairwise<extreme<Op::maximum>>},
    {"vpmin.f", pairwise<extreme<Op::minimum>>},
    {"vmla.f", accumulate<false, false>},
    {"vmls.f", accumulate<true, false>},
    {"vnmls.f", accumulate<false, true>},
    {"vnmla.f", accumulate<true, true>},
    {"vfma.f", accumulate_fused<false, false>},
    {"vfms.f", accumulate_fused<true, false>},
    {"vfnms.f", accumulate_fused<false, true>},
    {"vfnma.f", accumulate_fused<true, true>},
    {"vabs.f", change_sign<Op::fabs>},
    {"vneg.f", change_sign<Op::fneg>},
    {"vsqrt.f", square_root},

    {"vcmp.f vcmpe.f", compare},
    {"vceq.f", binary<mask<f_oeq>>},
    {"vcge.f", binary<mask<f_oge>>},
    {"vcgt.f", binary<mask<f_ogt>>},
    {"vcle.f", binary<mask<f_ole>>},
    {"vclt.f", binary<mask<f_olt>>},
    {"vacge.f", binary<mask<f_oge, true>>},
    {"vacgt.f", binary<mask<f_ogt, true>>},

    {"vrecpe.f", estimate_reciprocal},
    {"vrsqrte.f", estimate_reciprocal_root},
    {"vrecpe", estimate_fraction<false>},
    {"vrsqrte", estimate_fraction<true>},
    {"vrecps.f", binary<newton_step<false>>},
    {"vrsqrts.f", binary<newton_step<true>>},

    {"vcvt vcvtr", convert},
    {"vcvtb.f32.f16", widen_half<0>},
    {"vcvtt.f32.f16", widen_half<16>},
    {"vcvtb.f16.f32", narrow_to_half<0>},
    {"vcvtt.f16.f32", narrow_to_half<16>},
    {"vmov.f", move},
};

}  // namespace

constinit const Span<const Operation> float_operations = operations;

}  // namespace lathe::lift
