// Multiplication and division on core registers, of words and of their halves.

#include "lift/semantics/lifter.h"

namespace lathe::lift {
namespace {

using namespace ir;
using enum Predicate;

// ---- Words

void set_described(Lifter& lifter, Term result) {
  lifter.describe(result);
  lifter.set(0, result);
}

Term product(const Lifter& lifter) {
  const Term a = lifter.core(1);
  return a * lifter.core(2);
}

// Of the register at `place` and the next.
Term long_product(const Lifter& lifter, u32 place, bool is_signed) {
  const Term a = lifter.core(place).extend(is_signed, types::i64);
  return a * lifter.core(place + 1).extend(is_signed, types::i64);
}

template <bool is_signed, bool accumulates>
void multiply_long(Lifter& lifter) {
  Term result = long_product(lifter, 2, is_signed);
  if (accumulates) result = result + lifter.pair(0, 1);
  lifter.describe(result);
  lifter.set_pair(0, 1, result);
}

void multiply_and_add_twice(Lifter& lifter) {
  const Term partial = long_product(lifter, 2, false) + lifter.core(0).zext(types::i64);
  lifter.set_pair(0, 1, partial + lifter.core(1).zext(types::i64));
}

// A final `r` rounds.
template <Op accumulate>
void multiply_high(Lifter& lifter) {
  Term result = long_product(lifter, 1, true);
  if (lifter.register_count() == 4) result = (lifter.core(3).zext(types::i64) << 32).apply(accumulate, result);
  if (lifter.mnemonic().ends_with('r')) result = result + 0x80000000;
  lifter.set(0, (result >> 32).zext(types::i32));
}

// Dividing by zero gives zero, and the one quotient that overflows wraps. In IR both would be undefined.
template <bool is_signed>
void divide(Lifter& lifter) {
  const Term a = lifter.core(1);
  const Term b = lifter.core(2);
  const Term is_special = is_signed ? (b + 1).is(ult, 2) : b.is(eq, 0);
  const Term quotient = a.apply(is_signed ? Op::sdiv : Op::udiv, is_special.select(b.constant(1), b));
  lifter.set(0, is_special.select(is_signed ? a * b : b, quotient));
}

// ---- Halves. The mnemonic's last letters say which: `b` for the bottom and `t` for the top, or `x` for crossed.

Term half(Term a, bool is_top) { return is_top ? a.ashr(16) : a.zext(types::i16).sext(types::i32); }

bool is_top(const Lifter& lifter, u32 from_end) {
  return lifter.mnemonic().end()[-1 - static_cast<i32>(from_end)] == 't';
}

Term product_of_halves(const Lifter& lifter, u32 place) {
  const Term a = half(lifter.core(place), is_top(lifter, 1));
  return a * half(lifter.core(place + 1), is_top(lifter, 0));
}

void set_accumulated(Lifter& lifter, Term result) {
  if (lifter.register_count() < 4) return lifter.set(0, result);
  const Term addend = lifter.core(3);
  lifter.note_saturation([&] { return result.overflows(Op::sadd_overflow, addend); });
  lifter.set(0, result + addend);
}

void multiply_halves(Lifter& lifter) { set_accumulated(lifter, product_of_halves(lifter, 1)); }

void multiply_halves_long(Lifter& lifter) {
  const Term addend = product_of_halves(lifter, 2).sext(types::i64);
  lifter.set_pair(0, 1, lifter.pair(0, 1) + addend);
}

void multiply_word_by_half(Lifter& lifter) {
  const Term a = lifter.core(1).sext(types::i64);
  set_accumulated(lifter, (a * half(lifter.core(2), is_top(lifter, 0)).sext(types::i64) >> 16).zext(types::i32));
}

// The sum or difference of two products, as an i64.
Term dual_product(const Lifter& lifter, Op op, u32 place) {
  const Term a = lifter.core(place);
  const Term b = lifter.core(place + 1);
  const bool is_crossed = lifter.mnemonic().ends_with('x');
  const auto part = [&](bool top) {
    const Term factor = half(a, top);
    return (factor * half(b, top != is_crossed)).sext(types::i64);
  };
  const Term bottom = part(false);
  return bottom.apply(op, part(true));
}

template <Op op>
void multiply_dual(Lifter& lifter) {
  Term exact = dual_product(lifter, op, 1);
  if (lifter.register_count() == 4) exact = exact + lifter.core(3).sext(types::i64);
  const Term result = exact.zext(types::i32);
  lifter.note_saturation([&] { return result.sext(types::i64).is(ne, exact); });
  lifter.set(0, result);
}

template <Op op>
void multiply_dual_long(Lifter& lifter) {
  const Term addend = dual_product(lifter, op, 2);
  lifter.set_pair(0, 1, lifter.pair(0, 1) + addend);
}

constexpr Operation operations[] = {
    {"mul", [](Lifter& l) { set_described(l, product(l)); }},
    {"mla", [](Lifter& l) { set_described(l, product(l) + l.core(3)); }},
    {"mls", [](Lifter& l) { l.set(0, l.core(3) - product(l)); }},
    {"umull", multiply_long<false, false>},
    {"smull", multiply_long<true, false>},
    {"umlal", multiply_long<false, true>},
    {"smlal", multiply_long<true, true>},
    {"umaal", multiply_and_add_twice},
    {"smmul smmulr smmla smmlar", multiply_high<Op::add>},
    {"smmls smmlsr", multiply_high<Op::sub>},
    {"udiv", divide<false>},
    {"sdiv", divide<true>},

    {"smulbb smulbt smultb smultt smlabb smlabt smlatb smlatt", multiply_halves},
    {"smlalbb smlalbt smlaltb smlaltt", multiply_halves_long},
    {"smulwb smulwt smlawb smlawt", multiply_word_by_half},
    {"smuad smuadx smlad smladx", multiply_dual<Op::add>},
    {"smusd smusdx smlsd smlsdx", multiply_dual<Op::sub>},
    {"smlald smlaldx", multiply_dual_long<Op::add>},
    {"smlsld smlsldx", multiply_dual_long<Op::sub>},
};

}  // namespace

constinit const Span<const Operation> multiply_operations = operations;

}  // namespace lathe::lift
