// Extension, saturation and arithmetic on the bytes and halves of a core register, which are short vectors in IR.

#include "lift/semantics/lifter.h"

namespace lathe::lift {
namespace {

using namespace ir;
using enum Predicate;

constexpr Type bytes = Type::vector(types::i8, 4);
constexpr Type halves = Type::vector(types::i16, 2);

// ---- Extension. With three registers, the second is added.

Term rotated_source(const Lifter& lifter) {
  const Term source = lifter.core(lifter.register_count() - 1);
  const u32 amount = lifter.find(arm::OperandType::rotation).value_or(0);
  return amount ? source.apply(Op::rotr, source.constant(amount)) : source;
}

void set_extended(Lifter& lifter, Term extended) {
  if (lifter.register_count() == 3) extended = lifter.core(1).bitcast(extended.type()) + extended;
  lifter.set(0, extended.bitcast(types::i32));
}

template <bool is_signed, u32 bits>
void extend(Lifter& lifter) {
  const Term source = rotated_source(lifter);
  set_extended(lifter, is_signed ? source.zext(Type::integer(bits)).sext(types::i32) : source & low_mask(bits));
}

template <bool is_signed>
void extend_both(Lifter& lifter) {
  const Term source = rotated_source(lifter);
  set_extended(lifter, is_signed ? (source.bitcast(halves) << 8).ashr(8) : (source & 0x00ff00ff).bitcast(halves));
}

template <bool takes_top>
void pack_halves(Lifter& lifter) {
  const u32 mask = takes_top ? 0xffff0000 : 0xffff;
  const Term kept = lifter.core(1) & mask;
  const Term other = lifter.core(2);
  const u32 amount = lifter.find(arm::OperandType::imm).value_or(0);
  lifter.set(0, kept | ((takes_top ? shift_right(other, amount, true) : other << amount) & ~mask));
}

// ---- Saturation

template <bool is_signed, bool is_packed>
void saturate(Lifter& lifter) {
  const u32 amount = lifter.find(arm::OperandType::imm, 1).value_or(0);
  const bool is_right = lifter.syntax().find("asr") != std::string_view::npos;
  const Term source = is_right ? shift_right(lifter.core(1), amount, true) : lifter.core(1) << amount;
  const Term result =
      clamp(source.bitcast(is_packed ? halves : types::i32), lifter.immediate(), is_signed).bitcast(types::i32);
  lifter.note_saturation([&] { return result.is(ne, source); });
  lifter.set(0, result);
}

template <bool subtracts, bool doubles>
void add_saturating(Lifter& lifter) {
  const Term a = lifter.core(1);
  const Term given = lifter.core(2);
  const Term b = doubles ? given.apply(Op::sadd_sat, given) : given;
  lifter.note_saturation([&] {
    const Term overflows = a.overflows(subtracts ? Op::ssub_overflow : Op::sadd_overflow, b);
    return doubles ? overflows | given.overflows(Op::sadd_overflow, given) : overflows;
  });
  lifter.set(0, a.apply(subtracts ? Op::ssub_sat : Op::sadd_sat, b));
}

// ---- Parallel addition and subtraction

enum class Overflow : u8 { wraps, saturates, halves };

Term lane_result(Term a, Term b, bool subtracts, bool is_signed, Overflow overflow) {
  if (overflow == Overflow::wraps) return subtracts ? a - b : a + b;
  if (overflow == Overflow::halves) return subtracts ? halved_difference(a, b, is_signed) : halved_sum(a, b, is_signed);
  if (subtracts) return a.apply(is_signed ? Op::ssub_sat : Op::usub_sat, b);
  return a.apply(is_signed ? Op::sadd_sat : Op::uadd_sat, b);
}

// The GE bits: a carry out of an unsigned sum, and otherwise that the exact result is not negative.
Term lane_mask(Term a, Term b, bool subtracts, bool is_signed) {
  if (subtracts) return a.is(is_signed ? sge : uge, b).sext(a.type());
  return (is_signed ? a.apply(Op::sadd_sat, b).is(sge, 0) : a.is(ugt, ~b)).sext(a.type());
}

// The mnemonic ends in `add8`, `add16`, `sub8` or `sub16`; or in `asx` or `sax`, which exchange the second operand's
// halves and name what they do to the top half and then to the bottom.
template <bool is_signed, Overflow overflow>
void parallel(Lifter& lifter) {
  const std::string_view name = lifter.mnemonic();
  const Type type = name.ends_with('8') ? bytes : halves;
  const bool exchanges = name.ends_with('x');
  const Term a = lifter.core(1).bitcast(type);
  const Term given = lifter.core(2);
  const Term b = (exchanges ? given.apply(Op::rotr, given.constant(16)) : given).bitcast(type);
  const auto in_each_lane = [&](auto compute) {
    if (!exchanges) return compute(name.find("sub") != name.npos).bitcast(types::i32);
    const Term bottom = compute(name.ends_with("asx"));
    return permute(bottom, compute(name.ends_with("sax")), 2, [](u32 lane) { return lane * 3; }).bitcast(types::i32);
  };
  if (overflow == Overflow::wraps) {
    lifter.set_flag(
        flags_ge, [&] { return in_each_lane([&](bool subtracts) { return lane_mask(a, b, subtracts, is_signed); }); });
  }
  lifter.set(0, in_each_lane([&](bool subtracts) { return lane_result(a, b, subtracts, is_signed, overflow); }));
}

void select_bytes(Lifter& lifter) {
  const Term mask = lifter.read(flags_ge);
  const Term chosen = lifter.core(1) & mask;
  lifter.set(0, chosen | (~mask & lifter.core(2)));
}

void sum_differences(Lifter& lifter) {
  const Term a = lifter.core(1).bitcast(bytes);
  const Term each = difference(a, lifter.core(2).bitcast(bytes), false).zext(bytes.with_element(types::i32));
  const Term sum = lifter.wrap(lifter.build.add_list(Op::reduce, types::i32, {each}, static_cast<u32>(Op::add)));
  lifter.set(0, lifter.register_count() == 4 ? sum + lifter.core(3) : sum);
}

constexpr Operation operations[] = {
    {"sxtb sxtab", extend<true, 8>},
    {"sxth sxtah", extend<true, 16>},
    {"uxtb uxtab", extend<false, 8>},
    {"uxth uxtah", extend<false, 16>},
    {"sxtb16 sxtab16", extend_both<true>},
    {"uxtb16 uxtab16", extend_both<false>},
    {"pkhbt", pack_halves<false>},
    {"pkhtb", pack_halves<true>},

    {"ssat", saturate<true, false>},
    {"usat", saturate<false, false>},
    {"ssat16", saturate<true, true>},
    {"usat16", saturate<false, true>},
    {"qadd", add_saturating<false, false>},
    {"qsub", add_saturating<true, false>},
    {"qdadd", add_saturating<false, true>},
    {"qdsub", add_saturating<true, true>},

    {"sadd8 sadd16 ssub8 ssub16 sasx ssax", parallel<true, Overflow::wraps>},
    {"uadd8 uadd16 usub8 usub16 uasx usax", parallel<false, Overflow::wraps>},
    {"qadd8 qadd16 qsub8 qsub16 qasx qsax", parallel<true, Overflow::saturates>},
    {"uqadd8 uqadd16 uqsub8 uqsub16 uqasx uqsax", parallel<false, Overflow::saturates>},
    {"shadd8 shadd16 shsub8 shsub16 shasx shsax", parallel<true, Overflow::halves>},
    {"uhadd8 uhadd16 uhsub8 uhsub16 uhasx uhsax", parallel<false, Overflow::halves>},
    {"sel", select_bytes},
    {"usad8 usada8", sum_differences},
};

}  // namespace

constinit const Span<const Operation> packed_operations = operations;

}  // namespace lathe::lift
