// Conditions, and the branches, moves and sets that read them.
//
// Flags are not values, so each reader emits its own comparison just before itself, even one from another block. A
// comparison that has no other reader may do more: fold a load, or take over the arithmetic whose result it tests.
#include <algorithm>

#include "target/x86_64/select_scalar.h"

namespace lathe::x86_64 {
namespace {

using ir::Op;
using ir::Predicate;
using machine::Opcode;

// The forms of a two-operand instruction.
struct Forms {
  BySize rr, ri, rm, mr, mi;
};
#define LATHE_SIZES(name, form) {name##8##form, name##16##form, name##32##form, name##64##form}
#define LATHE_MEMORY_FORMS(name) LATHE_SIZES(name, rm), LATHE_SIZES(name, mr), LATHE_SIZES(name, mi)
#define LATHE_FORMS(name) {LATHE_SIZES(name, rr), LATHE_SIZES(name, ri), LATHE_MEMORY_FORMS(name)}
constexpr Forms add_forms = {
    {ADD8rr, ADD16rr, ADD32rr_F, ADD64rr_F}, {ADD8ri, ADD16ri, ADD32ri_F, ADD64ri_F}, LATHE_MEMORY_FORMS(ADD)};
constexpr Forms sub_forms = LATHE_FORMS(SUB);
constexpr Forms and_forms = LATHE_FORMS(AND);
constexpr Forms or_forms = LATHE_FORMS(OR);
constexpr Forms xor_forms = LATHE_FORMS(XOR);
constexpr Forms compare_forms = LATHE_FORMS(CMP);
constexpr Forms test_forms = LATHE_FORMS(TEST);
#undef LATHE_MEMORY_FORMS
#undef LATHE_FORMS
#undef LATHE_SIZES

Condition condition_for(Predicate predicate) {
  using enum Condition;
  constexpr Condition table[] = {e, ne, a, ae, b, be, g, ge, l, le};
  return table[static_cast<u8>(predicate) - static_cast<u8>(Predicate::eq)];
}

bool is_not(const Selector& s, Value value) { return s.op(value) == Op::bit_xor && s.is_constant(s[value][1], 1); }

bool is_sse_compare(const Selector& s, Value value) {
  return s.op(value) == Op::fcmp && s.type(s[value][0]) != ir::types::f80;
}

// UCOMISS reports "unordered" as equal and below, with parity. These two predicates must tell the difference.
bool needs_parity(Predicate predicate) { return predicate == Predicate::f_oeq || predicate == Predicate::f_une; }

Predicate float_predicate(const ir::Inst& compare) {
  const Predicate predicate = compare.predicate();
  if (!needs_parity(predicate)) return predicate;
  const bool is_equal = predicate == Predicate::f_oeq;
  if (compare[0] == compare[1]) return is_equal ? Predicate::f_ord : Predicate::f_uno;
  if (compare.flags() & ir::flag::no_nans) return is_equal ? Predicate::f_ueq : Predicate::f_one;
  return predicate;
}

class Comparer {
 public:
  // Strips negations from the condition.
  Comparer(Selector& selector, Value condition) : s(selector), value_(condition) {
    is_exclusive_ = value_ == s.current() || s.can_fold(value_);
    for (u32 steps = 0; steps < 4; ++steps) {
      if (!is_not(s, value_) && !(s.op(value_) == Op::freeze && is_exclusive_ && is_comparison(s[value_][0]))) break;
      is_negated_ ^= s.op(value_) == Op::bit_xor;
      value_ = s[value_][0];
      is_exclusive_ = is_exclusive_ && s.can_fold(value_);
    }
  }

  bool needs_two_conditions() const { return is_sse_compare(s, value_) && needs_parity(float_predicate(s[value_])); }
  // For such a condition: sets the flags, and tells whether it holds on "not equal or parity" or else on neither.
  bool compare_for_inequality() {
    compare_floats(s[value_][0], s[value_][1]);
    return (s[value_].predicate() == Predicate::f_une) != is_negated_;
  }

  Condition set_flags() {
    const Condition condition = test_value();
    return is_negated_ ? reverse(condition) : condition;
  }

 private:
  bool is_comparison(Value value) const { return s.op(value) == Op::icmp && s.can_fold(value); }
  bool can_fold(Value value) const { return is_exclusive_ && s.can_fold(value); }
  bool can_sink(Value value) const { return is_exclusive_ && s.can_sink(value); }
  bool try_claim(Value value) const { return value && is_exclusive_ && s.try_claim(value, value_); }

  Condition test_value() {
    const ir::Inst& inst = s[value_];
    switch (inst.op()) {
      case Op::icmp: return compare_integers(inst.predicate(), inst[0], inst[1]);
      case Op::fcmp:
        if (is_sse_compare(s, value_) && !needs_two_conditions()) return compare_floats(float_predicate(inst));
        break;
      case Op::uadd_overflow: return add_or_subtract(Op::add, Condition::b);
      case Op::sadd_overflow: return add_or_subtract(Op::add, Condition::o);
      case Op::usub_overflow: return add_or_subtract(Op::sub, Condition::b);
      case Op::ssub_overflow: return add_or_subtract(Op::sub, Condition::o);
      case Op::umul_overflow:
      case Op::smul_overflow: return multiply(inst);
      case Op::trunc: test_mask(inst[0], 1); return Condition::ne;
      case Op::bit_and:
      case Op::bit_or:
      case Op::bit_xor:
        if (is_exclusive_) return compare_with_zero(value_, Condition::ne);
        break;
      case Op::load:
        if (!is_exclusive_) break;
        s.emit(CMP8mi, address(s, inst[0]), 0);
        return Condition::ne;
      default: break;
    }
    s.emit(TEST8rr, value_, value_);
    return Condition::ne;
  }

  // `result` holds the definition, if the instruction has one.
  template <typename... Result>
  void emit_binary(const Forms& forms, bool commutes, Value a, Value b, Result... result) {
    const ir::Type type = s.type(a);
    if (commutes && !imm(s, b) && (imm(s, a) || can_sink(a))) std::swap(a, b);
    if (const auto number = imm(s, b)) return s.emit(forms.ri.for_type(type), result..., a, *number);
    if (can_sink(b)) return s.emit(forms.rm.for_type(type), result..., a, address(s, Memory{b}));
    s.emit(forms.rr.for_type(type), result..., a, b);
  }

  Operand discarded(Value like) { return Operand::define(s.new_vreg(s.type(like))); }

  Condition add_or_subtract(Op op, Condition condition) {
    const ir::Inst& inst = s[value_];
    const Value twin = s.is_in_block(value_) ? s.find_twin(value_, op) : Value();
    const bool is_claimed = try_claim(twin);
    if (op == Op::sub && !is_claimed) {
      emit_binary(compare_forms, false, inst[0], inst[1]);
    } else {
      emit_binary(op == Op::add ? add_forms : sub_forms, op == Op::add, inst[0], inst[1],
                  is_claimed ? s.define(twin) : discarded(inst[0]));
    }
    return condition;
  }

  Condition multiply(const ir::Inst& inst) {
    const Value twin = s.is_in_block(value_) ? s.find_twin(value_, Op::mul) : Value();
    const Operand product = try_claim(twin) ? s.define(twin) : discarded(inst[0]);
    const bool is_wide = s.type(inst[0]).bits() == 64;
    if (inst.op() == Op::umul_overflow) {
      s.emit(is_wide ? MUL64r : MUL32r, product, discarded(inst[0]), inst[0], inst[1]);
    } else if (const auto number = imm(s, inst[1])) {
      s.emit(is_wide ? IMUL64rri : IMUL32rri, product, inst[0], *number);
    } else {
      s.emit(is_wide ? IMUL64rr : IMUL32rr, product, inst[0], inst[1]);
    }
    return Condition::o;
  }

  Condition compare_integers(Predicate predicate, Value a, Value b) {
    // "Below" needs only the carry flag, which makes it cheaper to read than "above".
    const bool is_above = predicate == Predicate::ugt || predicate == Predicate::ule;
    if (!imm(s, b) && (imm(s, a) || is_above)) {
      std::swap(a, b);
      predicate = swapped(predicate);
    }
    if (const auto number = imm(s, b)) return compare_with_immediate(predicate, a, *number);

    const bool is_below = predicate == Predicate::ult || predicate == Predicate::uge;
    if (is_below && s.op(a) == Op::add && (s[a][0] == b || s[a][1] == b) && try_claim(a)) {
      emit_binary(add_forms, true, s[a][0], s[a][1], s.define(a));
    } else if (const Value difference = claim_difference(a, b)) {
      s.emit(sub_forms.rr.for_type(s.type(a)), s.define(difference), a, b);
    } else if (const Value opposite = claim_difference(b, a)) {
      s.emit(sub_forms.rr.for_type(s.type(a)), s.define(opposite), b, a);
      predicate = swapped(predicate);
    } else if (can_sink(a)) {
      s.emit(compare_forms.mr.for_type(s.type(a)), address(s, Memory{a}), b);
    } else {
      emit_binary(compare_forms, false, a, b);
    }
    return condition_for(predicate);
  }

  // A subtraction sets the flags just as a comparison does.
  Value claim_difference(Value a, Value b) const {
    if (!is_exclusive_ || !s.is_optimizing() || s.use_count(a) < 2 || s.use_count(b) < 2 || s.type(a).bits() < 32)
      return {};
    const Value difference = s.find_before(s.current(), Op::sub, a, b);
    return try_claim(difference) ? difference : Value();
  }

  Condition compare_with_immediate(Predicate predicate, Value a, i32 number) {
    if (number == 0 && is_equality(predicate)) return compare_with_zero(a, condition_for(predicate));
    if ((predicate == Predicate::slt && number == 0) || (predicate == Predicate::sgt && number == -1))
      return compare_with_zero(a, number == 0 ? Condition::s : Condition::ns);
    if (number == 1 && predicate == Predicate::slt) return compare_with_immediate(Predicate::sle, a, 0);

    const ir::Type type = s.type(a);
    if (predicate == Predicate::ugt && number >= 0 && number != 127 &&
        fits_signed(i64{number} + 1, std::min(type.bits(), 32U)))
      return compare_with_immediate(Predicate::uge, a, number + 1);
    if (type.bits() == 16 && !fits_signed(number, 8)) {
      // A 16-bit immediate stalls the decoder: Intel's optimisation manual, "Length-Changing Prefixes".
      const bool keeps_sign = is_signed(predicate);
      s.emit(CMP32ri, keeps_sign ? sign_extended(s, a) : zero_extended(s, a), keeps_sign ? number : number & 0xffff);
    } else if (can_sink(a)) {
      s.emit(compare_forms.mi.for_type(type), address(s, Memory{a}), number);
    } else if (number == 0) {
      s.emit(test_forms.rr.for_type(type), a, a);
    } else {
      s.emit(compare_forms.ri.for_type(type), a, number);
    }
    return condition_for(predicate);
  }

  // The condition reads only the zero flag or only the sign flag.
  Condition compare_with_zero(Value a, Condition condition) {
    const ir::Inst& inst = s[a];
    const bool is_equality = condition == Condition::e || condition == Condition::ne;
    const bool is_dead = a == value_ || can_fold(a);
    const Forms* forms = flag_setting_forms(inst);
    if (inst.op() == Op::bit_and && is_dead) {
      if (is_equality) return test_bits(inst[0], inst[1], condition);
      emit_binary(test_forms, true, inst[0], inst[1]);
    } else if (inst.op() == Op::sub && is_dead) {
      emit_binary(compare_forms, false, inst[0], inst[1]);
    } else if (forms && is_exclusive_ && s.try_claim_update(a)) {
      const Address place = address(s, Memory{inst[0]});
      const auto number = imm(s, inst[1]);
      number ? s.emit(forms->mi.for_type(inst.type()), place, *number)
             : s.emit(forms->mr.for_type(inst.type()), place, inst[1]);
    } else if (forms && (is_dead || (inst.type().bits() >= 32 && try_claim(a)))) {
      emit_binary(*forms, inst.op() != Op::sub, inst[0], inst[1], is_dead ? discarded(a) : s.define(a));
    } else if (can_sink(a)) {
      s.emit(compare_forms.mi.for_type(inst.type()), address(s, Memory{a}), 0);
    } else {
      s.emit(test_forms.rr.for_type(inst.type()), a, a);
    }
    return condition;
  }

  const Forms* flag_setting_forms(const ir::Inst& inst) const {
    switch (inst.op()) {
      case Op::add: return &add_forms;
      case Op::sub: return &sub_forms;
      case Op::bit_and: return s.op(inst[1]) != Op::constant || imm(s, inst[1]) ? &and_forms : nullptr;
      case Op::bit_or: return &or_forms;
      case Op::bit_xor: return &xor_forms;
      default: return nullptr;
    }
  }

  // Of `a & b`; the condition is `e` or `ne`.
  Condition test_bits(Value a, Value b, Condition condition) {
    const u32 bits = s.type(a).bits();
    const Opcode test_bit = bits == 64 ? BT64rr : BT32rr;
    const Condition on_carry = condition == Condition::ne ? Condition::b : Condition::ae;
    auto is_single_bit = [&](Value x) { return s.op(x) == Op::shl && s.is_constant(s[x][0], 1) && can_fold(x); };
    if (is_single_bit(a)) std::swap(a, b);
    if (is_single_bit(b)) {
      s.emit(test_bit, a, shift_count(s, s[b][1], bits));
      return on_carry;
    }
    if (s.op(b) != Op::constant) {
      emit_binary(test_forms, true, a, b);
      return condition;
    }
    const u64 mask = s[b].bits();
    if (mask == 1 && s.op(a) == Op::lshr && can_fold(a)) {
      s.emit(test_bit, s[a][0], shift_count(s, s[a][1], bits));
      return on_carry;
    }
    if (mask >> 32 && std::has_single_bit(mask) && !can_sink(a)) {
      s.emit(BT64ri, a, floor_log2(mask));
      return on_carry;
    }
    test_mask(a, mask);
    return condition;
  }

  // Sets only the zero flag reliably, since it may test fewer bytes than the value has.
  void test_mask(Value a, u64 mask) {
    const u32 lowest_byte = mask ? std::countr_zero(mask) / 8 : 0;
    const bool is_one_byte = fits_unsigned(mask >> lowest_byte * 8, 8);
    if (is_one_byte && can_sink(a))
      return s.emit(TEST8mi, address(s, s[a][0], lowest_byte), static_cast<i8>(mask >> lowest_byte * 8));
    if (is_one_byte && lowest_byte == 0) return s.emit(TEST8ri, a, static_cast<i8>(mask));
    const bool is_32_bit = fits_unsigned(mask, 32);
    if (!is_32_bit && !fits_signed(mask, 32)) return s.emit(TEST64rr, a, constant(s, mask));
    if (s.type(a).bits() >= 32 && can_sink(a))
      return s.emit(is_32_bit ? TEST32mi : TEST64mi, address(s, Memory{a}), static_cast<i32>(mask));
    s.emit(is_32_bit ? TEST32ri : TEST64ri, a, static_cast<i32>(mask));
  }

  Condition compare_floats(Predicate predicate) {
    using enum Predicate;
    Value a = s[value_][0];
    Value b = s[value_][1];
    if (predicate == f_olt || predicate == f_ole || predicate == f_ugt || predicate == f_uge) {
      std::swap(a, b);
      predicate = swapped(predicate);
    }
    if ((predicate == f_ord || predicate == f_uno) && s.is_constant(b, 0)) b = a;
    switch (predicate) {
      case f_ogt: compare_floats(a, b); return Condition::a;
      case f_oge: compare_floats(a, b); return Condition::ae;
      case f_ult: compare_floats(a, b); return Condition::b;
      case f_ule: compare_floats(a, b); return Condition::be;
      case f_one: compare_floats(a, b); return Condition::ne;
      case f_ueq: compare_floats(a, b); return Condition::e;
      case f_ord: compare_floats(a, b); return Condition::np;
      case f_uno: compare_floats(a, b); return Condition::p;
      default: s.emit(TEST32ri, constant(s, 0), 0); return predicate == f_true ? Condition::e : Condition::ne;
    }
  }

  void compare_floats(Value a, Value b) {
    constexpr Opcode opcodes[2][2][2] = {{{UCOMISSrr, UCOMISSrm}, {UCOMISDrr, UCOMISDrm}},
                                         {{COMISSrr, COMISSrm}, {COMISDrr, COMISDrm}}};
    const auto& forms = opcodes[(s[value_].flags() & ir::flag::signaling) != 0][s.type(a) == ir::types::f64];
    if (a != b && (is_exclusive_ || s.op(b) == Op::constant) && mem(s, b))
      return s.emit(forms[1], a, address(s, Memory{b}));
    s.emit(forms[0], a, b);
  }

  Selector& s;
  Value value_;
  bool is_negated_ = false;
  bool is_exclusive_;  // The current instruction is the only one to emit this comparison.
};

}  // namespace

void branch_if(Selector& s, Value condition, ir::BlockId if_true, ir::BlockId if_false) {
  Comparer comparer(s, condition);
  if (comparer.needs_two_conditions()) {
    if (!comparer.compare_for_inequality()) std::swap(if_true, if_false);
    s.jump_if(Condition::ne, if_true);
    s.jump_if(Condition::p, if_true);
  } else {
    s.jump_if(comparer.set_flags(), if_true);
  }
  s.jump(if_false);
}

Condition set_flags(Selector& s, Value condition) {
  ++s.flag_reads;
  return Comparer(s, condition).set_flags();
}

bool is_carry(const Selector& s, Value condition) {
  const ir::Inst& inst = s[condition];
  if (inst.op() != Op::icmp) return inst.op() == Op::uadd_overflow || inst.op() == Op::usub_overflow;
  return !is_equality(inst.predicate()) && !is_signed(inst.predicate());
}

void select_set(Selector& s, Value condition) {
  Comparer comparer(s, condition);
  if (!comparer.needs_two_conditions()) return s.produce(SETCCr, set_flags(s, condition));
  const bool is_inequality = comparer.compare_for_inequality();
  const VReg zero_flag = s.compute(gpr32, SETCCr, is_inequality ? Condition::ne : Condition::e);
  const VReg parity_flag = s.compute(gpr32, SETCCr, is_inequality ? Condition::p : Condition::np);
  s.produce(is_inequality ? OR8rr : AND8rr, zero_flag, parity_flag);
}

void select_conditional_move(Selector& s, Value select) {
  Condition condition = set_flags(s, s[select][0]);
  Value moved = s[select][1];
  Value kept = s[select][2];
  const u32 bits = s.type(select).bits();
  // The result overwrites `kept`, so that should be a constant, or a value that is not needed afterwards.
  auto cost_to_overwrite = [&](Value value) {
    if (bits >= 32 && s.can_sink(value)) return 4;
    if (s[value].has(ir::OpInfo::floating) && s[value].has(ir::OpInfo::leaf)) return 2;
    return s.is_demanded(value) ? 3 : s.op(value) == Op::phi ? 0 : 1;
  };
  if (cost_to_overwrite(moved) < cost_to_overwrite(kept)) {
    std::swap(moved, kept);
    condition = reverse(condition);
  }
  if (bits >= 32 && s.can_sink(moved))
    return s.produce(bits == 64 ? CMOV64rm : CMOV32rm, kept, address(s, Memory{moved}), condition);
  s.produce(bits == 64 ? CMOV64rr : CMOV32rr, kept, moved, condition);
}

void select_conditional_branch(Selector& s, Value branch) {
  branch_if(s, s[branch][0], s.successor(0), s.successor(1));
}

}  // namespace lathe::x86_64
