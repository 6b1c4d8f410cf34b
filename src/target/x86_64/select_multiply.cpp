// Multiplication and division.
//
// One instruction gives both halves of a product, or a quotient and a remainder, where the IR has two. The later of
// such twins is selected first, and leaves its work to the earlier.
#include <algorithm>

#include "target/x86_64/select_scalar.h"

namespace lathe::x86_64 {
namespace {

using ir::Op;

// Whether an earlier instruction with this operation will define the current value.
bool leave_to_twin(Selector& s, Op op) {
  const Value twin = s.find_twin(s.current(), op);
  if (!twin || std::ranges::count(s.waiting, twin, &Selector::Twins::earlier)) return false;
  s.vreg(twin);
  s.waiting.push_back({twin, s.current()});
  return true;
}

// The later instruction that the current one must also define, if any.
Value take_waiting_twin(Selector& s) {
  const auto found = std::ranges::find(s.waiting, s.current(), &Selector::Twins::earlier);
  if (found == s.waiting.end()) return {};
  const Value later = found->later;
  *found = s.waiting.back();
  s.waiting.pop_back();
  return later;
}

Operand define_or_discard(Selector& s, Value value) {
  return value ? s.define(value) : Operand::define(s.new_vreg(gpr64));
}

// LEA multiplies by these in one cycle, where IMUL takes three.
bool is_lea_factor(u32 factor) { return factor == 3 || factor == 5 || factor == 9; }

VReg multiply_in_one_step(Selector& s, ir::Type type, VReg x, u32 factor) {
  const bool is_wide = type.bits() == 64;
  if (is_lea_factor(factor)) return s.compute(type, is_wide ? LEA64r : LEA64_32r, scaled(x, x, floor_log2(factor)));
  if (factor == 2) return s.compute(type, is_wide ? ADD64rr : ADD32rr, x, x);
  return s.compute(type, is_wide ? SHL64ri : SHL32ri, x, floor_log2(factor));
}

// Returns none if it would take more than two steps.
VReg multiply_in_two_steps(Selector& s, Value value, u32 factor) {
  const ir::Type type = s.type(value);
  const bool is_wide = type.bits() == 64;
  auto is_one_step = [](u32 n) { return n > 1 && (is_lea_factor(n) || std::has_single_bit(n)); };
  auto times = [&](u32 n) { return multiply_in_one_step(s, type, s.vreg(value), n); };
  if (is_one_step(factor)) return times(factor);
  for (const u32 first : {9, 5, 3})
    if (factor % first == 0 && is_one_step(factor / first))
      return multiply_in_one_step(s, type, times(first), factor / first);
  for (const u32 scale_log2 : {1, 2, 3})
    if (const u32 first = (factor - 1) >> scale_log2; is_lea_factor(first) && (first << scale_log2) + 1 == factor)
      return s.compute(type, is_wide ? LEA64r : LEA64_32r, scaled(s.vreg(value), times(first), scale_log2));
  if (is_one_step(factor - 1)) return s.compute(type, is_wide ? ADD64rr : ADD32rr, times(factor - 1), value);
  if (is_one_step(factor + 1)) return s.compute(type, is_wide ? SUB64rr : SUB32rr, times(factor + 1), value);
  return {};
}

}  // namespace

void multiply_by_constant(Selector& s, Value factor, i32 constant) {
  if (constant > 1)
    if (const VReg product = multiply_in_two_steps(s, factor, constant)) return s.alias(s.current(), product);
  const u32 bits = s.type(factor).bits();
  if (bits >= 32 && s.can_sink(factor))
    return s.produce(bits == 64 ? IMUL64rmi : IMUL32rmi, address(s, Memory{factor}), constant);
  s.produce(bits == 64 ? IMUL64rri : IMUL32rri, factor, constant);
}

bool is_left_to_wide_multiply(Selector& s) {
  return leave_to_twin(s, Op::umul_high) || leave_to_twin(s, Op::smul_high);
}

void select_wide_multiply(Selector& s, Value high) {
  Value low = take_waiting_twin(s);
  if (const Value twin = s.find_twin(high, Op::mul); !low && twin && s.try_claim(twin)) low = twin;
  const ir::Type type = s.type(high);
  const bool is_signed = s.op(high) == Op::smul_high;
  Value a = s[high][0];
  Value b = s[high][1];
  // `a` goes to a fixed register, so it had better be the one that is made afresh.
  if (s.op(b) == Op::constant || s.can_sink(a)) std::swap(a, b);

  if (type.bits() == 32 && !low) {
    auto widened = [&](Value x) {
      if (!is_signed) return zero_extended(s, x);
      return s.op(x) == Op::constant ? constant(s, s[x].signed_bits()) : s.compute(gpr64, MOVSX64rr32, x);
    };
    const VReg left = widened(a);
    const VReg product = s.compute(gpr64, IMUL64rr, left, widened(b));
    return s.produce(SHR64ri, product, 32);
  }
  const bool is_wide = type.bits() == 64;
  const Operand low_half = define_or_discard(s, low);
  if (!is_signed && s.has(Feature::bmi2)) return s.produce(is_wide ? MULX64rr : MULX32rr, low_half, a, b);
  if (is_wide && s.can_sink(b))
    return s.emit(is_signed ? IMUL64m : MUL64m, low_half, s.define(high), a, address(s, Memory{b}));
  s.emit(is_signed ? (is_wide ? IMUL64r : IMUL32r) : (is_wide ? MUL64r : MUL32r), low_half, s.define(high), a, b);
}

// Narrow operands are extended to 32 bits, which avoids %ah and partial registers.
void select_divide(Selector& s, Value value) {
  const Op op = s.op(value);
  const bool is_signed = op == Op::sdiv || op == Op::srem;
  const bool is_quotient = op == Op::sdiv || op == Op::udiv;
  const Op other = is_signed ? (is_quotient ? Op::srem : Op::sdiv) : (is_quotient ? Op::urem : Op::udiv);
  const Value twin = take_waiting_twin(s);
  if (!twin && leave_to_twin(s, other)) return;

  const u32 bits = s.type(value).bits();
  auto operand = [&](Value x) {
    return bits >= 32 ? s.vreg(x) : is_signed ? sign_extended(s, x) : zero_extended(s, x);
  };
  const VReg dividend = operand(s[value][0]);
  const VReg divisor = operand(s[value][1]);
  const bool is_wide = bits == 64;
  const VReg upper = is_signed ? s.compute(s.type(value), is_wide ? CQO : CDQ, dividend) : constant(s, 0);
  s.emit(is_signed ? (is_wide ? IDIV64r : IDIV32r) : (is_wide ? DIV64r : DIV32r),
         define_or_discard(s, is_quotient ? value : twin), define_or_discard(s, is_quotient ? twin : value), dividend,
         upper, divisor);
}

}  // namespace lathe::x86_64
