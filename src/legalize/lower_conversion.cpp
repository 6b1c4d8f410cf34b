// Conversions to, from and between floats that the target lacks.
//
// libgcc has them for integers of up to two words; wider ones are taken apart here. Conversions of bfloat are always
// done in place, because libgcc has had them only since GCC 13.

#include <algorithm>

#include "legalize/expand.h"
#include "legalize/float_format.h"
#include "legalize/library.h"
#include "legalize/lowering.h"
#include "support/error.h"

namespace lathe::legalize {

using namespace ir;
using enum Predicate;

namespace {

// Between floats.

Term round_to_bfloat(Term single) {
  const Term bits = single.as_integer();
  const Term rounded = bits + (bits >> 16 & 1) + 0x7fff;
  const Term is_nan = (bits & bits.signed_max()).is(ugt, 0x7f800000);
  return (is_nan.select(bits | 0x400000, rounded) >> 16).zext(types::i16).bitcast(types::bf16);
}

// Truncates to float, and sets the last bit if that was inexact. A second rounding then gives what one would have.
Term round_to_odd_float(Term wide) {
  const Term nearest = wide.cast(Op::fptrunc, types::f32);
  const Term back = nearest.cast(Op::fpext, wide.type());
  const Term bits = nearest.as_integer();
  const Term truncated = bits - back.apply(Op::fabs).is(f_ogt, wide.apply(Op::fabs)).zext(types::i32);
  return back.is(f_one, wide).select(truncated | 1, bits).bitcast(types::f32);
}

Term narrow_float(Term a, Type to) {
  if (to == types::bf16) return round_to_bfloat(a.type() == types::f32 ? a : round_to_odd_float(a));
  const FloatNames names = to == types::f16   ? LATHE_FLOAT_MODES("__trunc", "hf2")
                           : to == types::f32 ? LATHE_FLOAT_MODES("__trunc", "sf2")
                           : to == types::f64 ? LATHE_FLOAT_MODES("__trunc", "df2")
                                              : LATHE_FLOAT_MODES("__trunc", "xf2");
  return call_routine(a.builder(), {names[float_mode(a.type())], to}, {a});
}

Term widen_float(Term a, Type to) {
  if (a.type() == types::bf16) return (a.as_integer().zext(types::i32) << 16).bitcast(types::f32).cast(Op::fpext, to);
  if (a.type() == types::f16) return call_routine(a.builder(), {"__extendhfsf2", types::f32}, {a}).cast(Op::fpext, to);
  const FloatNames names = a.type() == types::f32   ? LATHE_FLOAT_MODES("__extendsf", "2")
                           : a.type() == types::f64 ? LATHE_FLOAT_MODES("__extenddf", "2")
                                                    : LATHE_FLOAT_MODES("__extendxf", "2");
  return call_routine(a.builder(), {names[float_mode(to)], to}, {a});
}

// To integers.

// Shifts the significand to where the exponent says.
Term to_wide_integer(Term a, Type to) {
  const FloatFormat format = FloatFormat::of(a.type());
  const Type work = Type::integer(std::max(to.bits(), 128U));
  const u32 fraction_bits = format.precision - 1;
  const Term bits = a.as_integer();
  const Term significand = ((bits & bits.mask(0, fraction_bits)) | bits.mask(fraction_bits, 1)).zext(work);
  const Term exponent =
      ((bits >> format.exponent_position).zext(types::i32) & low_mask(format.exponent_bits)) - format.bias();
  const Term left = exponent - fraction_bits;
  const Term shifted = left.is_negative().select(significand >> (-left).zext(work), significand << left.zext(work));
  const Term magnitude = exponent.is_negative().select(shifted.constant(0), shifted).zext(to);
  return bits.is_negative().select(-magnitude, magnitude);
}

Value to_integer(Builder& build, const Legality& legality, const Inst& inst) {
  const Term a(build, inst[0]);
  const Type to = inst.type();
  const bool is_signed = inst.op() == Op::fptosi;
  if (a.width() == 16) return a.cast(Op::fpext, types::f32).cast(inst.op(), to);
  for (const Type wide : {types::i32, types::i64}) {
    if (wide.bits() > to.bits() && legality.has_conversion(Op::fptosi, a.type(), wide))
      return a.cast(Op::fptosi, wide).zext(to);
  }
  if (!is_signed && legality.has_conversion(Op::fptosi, a.type(), to)) return expand_float(build, inst);
  if (to.bits() > 2 * build.function().size_type().bits()) return to_wide_integer(a, to);

  constexpr FloatNames names[2][3] = {
      {LATHE_FLOAT_MODES("__fixuns", "si"), LATHE_FLOAT_MODES("__fixuns", "di"), LATHE_FLOAT_MODES("__fixuns", "ti")},
      {LATHE_FLOAT_MODES("__fix", "si"), LATHE_FLOAT_MODES("__fix", "di"), LATHE_FLOAT_MODES("__fix", "ti")}};
  const Type wide = legality.container(std::max(to.bits(), a.type() == types::double_double ? 64U : 32U));
  return call_routine(build, {names[is_signed][integer_mode(wide)][float_mode(a.type())], wide}, {a}).zext(to);
}

// From integers.

// Converts the leading bits, with a sticky bit for the rest, and scales the result.
Term from_wide_integer(bool is_signed, Term a, Type to, Type leading) {
  const FloatFormat format = FloatFormat::of(to);
  if (format.precision + 2 > leading.bits()) unsupported("conversion from ", a.type(), " to ", to);
  const Term magnitude = is_signed ? a.apply(Op::abs) : a;
  const Term zeros = magnitude.apply(Op::ctlz).zext(types::i32);
  const Term excess = zeros.constant(a.width() - leading.bits()).apply(Op::usub_sat, zeros);
  const Term is_inexact = magnitude.apply(Op::cttz).zext(types::i32).is(ult, excess);
  const Term kept = (magnitude >> excess.zext(a.type())).zext(leading) | is_inexact.zext(leading);

  const Term biased = (excess + format.bias()).apply(Op::umin, excess.mask(0, format.exponent_bits));
  Term scale = biased.zext(to.as_integer()) << format.exponent_position;
  if (format.has_integer_bit()) scale = scale | scale.mask(format.precision - 1, 1);
  if (is_signed) scale = scale | a.is_negative().zext(scale.type()) << (to.bits() - 1);
  return kept.cast(Op::uitofp, to).apply(Op::fmul, scale.bitcast(to));
}

Value from_integer(Builder& build, const Legality& legality, const Inst& inst) {
  const Term a(build, inst[0]);
  const Type to = inst.type();
  const bool is_signed = inst.op() == Op::sitofp;
  if (to.bits() == 16) return a.cast(inst.op(), types::f32).cast(Op::fptrunc, to);
  const bool has_signed = legality.has_conversion(Op::sitofp, a.type(), to);
  if (has_signed && inst.flags() & flag::non_negative) return a.cast(Op::sitofp, to);
  for (const Type wide : {types::i32, types::i64}) {
    if (wide.bits() > a.width() && legality.has_conversion(Op::sitofp, wide, to))
      return a.extend(is_signed, wide).cast(Op::sitofp, to);
  }
  if (has_signed && FloatFormat::of(to).precision < a.width()) return expand_float(build, inst);
  if (has_signed) {
    const Term converted = a.cast(Op::sitofp, to);
    return converted.apply(Op::fadd, a.is_negative().select(power_of_two(build, to, a.width()), converted.constant(0)));
  }
  const Type widest = Type::integer(2 * build.function().size_type().bits());
  if (a.width() > widest.bits()) return from_wide_integer(is_signed, a, to, widest);

  constexpr FloatNames names[2][3] = {
      {LATHE_FLOAT_MODES("__floatunsi", ""), LATHE_FLOAT_MODES("__floatundi", ""),
       LATHE_FLOAT_MODES("__floatunti", "")},
      {LATHE_FLOAT_MODES("__floatsi", ""), LATHE_FLOAT_MODES("__floatdi", ""), LATHE_FLOAT_MODES("__floatti", "")}};
  const Type wide = legality.container(std::max(a.width(), 32U));
  const Routine routine{names[is_signed][integer_mode(wide)][float_mode(to)], to, !is_signed};
  return call_routine(build, routine, {a.extend(is_signed, wide)});
}

// Goes through the integer of the same width where the target can, and otherwise through memory.
Value reinterpret(const Legality& legality, Term a, Type to) {
  const Type bits = Type::integer(to.bits());
  if (a.type() != bits && to != bits && legality.has_scalar(bits)) return a.bitcast(bits).bitcast(to);
  const TypeTable& types = a.builder().function().module().types;
  const Temporary memory(a.builder(), types.alignment(a.type()) >= types.alignment(to) ? a.type() : to);
  memory.store(a);
  return memory.load_as(to);
}

}  // namespace

Value lower_conversion(Builder& build, const Legality& legality, const Inst& inst) {
  const Term a(build, inst[0]);
  if (inst.op() == Op::bitcast) return reinterpret(legality, a, inst.type());
  switch (inst.op()) {
    case Op::fptrunc: return narrow_float(a, inst.type());
    case Op::fpext: return widen_float(a, inst.type());
    case Op::fptoui:
    case Op::fptosi: return to_integer(build, legality, inst);
    case Op::uitofp:
    case Op::sitofp: return from_integer(build, legality, inst);
    default:
      if (a.width() == 16) return a.cast(Op::fpext, types::f32).cast(inst.op(), inst.type());
      return expand_float(build, inst);
  }
}

}  // namespace lathe::legalize
