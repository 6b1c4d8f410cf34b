// Floating-point arithmetic on constants, with the result that IEEE 754 prescribes or none.
//
// A double holds every value of the narrower formats, and has over twice their precision. So to work in doubles and
// round once more is exact for the basic operations (Figueroa, 1995). Of the wider formats only signs are folded.

#include <algorithm>
#include <cmath>

#include "ir/evaluate.h"

namespace lathe::ir {
namespace {

// A binary format of at most 64 bits.
class Format {
 public:
  explicit Format(Type type)
      : width_(type.bits()),
        fraction_(type == types::f64   ? 52
                  : type == types::f32 ? 23
                  : type == types::f16 ? 10
                                       : 7) {}

  double decode(u64 bits) const {
    if (width_ == 64) return std::bit_cast<double>(bits);
    const u64 magnitude = bits & (sign() - 1);
    if (magnitude >= infinity()) {
      const u64 top = (bits & sign() ? u64{0xfff} : 0x7ff) << 52;
      return std::bit_cast<double>(top | (bits & low_mask(fraction_)) << (52 - fraction_));
    }
    const i32 exponent = magnitude >> fraction_;
    const u64 significand = (bits & low_mask(fraction_)) | u64{exponent != 0} << fraction_;
    const double value = std::ldexp(significand, std::max(exponent, 1) - bias() - fraction_);
    return bits & sign() ? -value : value;
  }

  // Rounds to nearest, and makes a NaN quiet.
  u64 encode(double value) const {
    const u64 bits = std::bit_cast<u64>(value);
    const u64 top = bits >> 63 ? sign() : 0;
    if (std::isnan(value)) return top | quiet_nan() | (bits & low_mask(52)) >> (52 - fraction_);
    if (width_ == 64) return bits;
    if (value == 0 || std::isinf(value)) return top | (value == 0 ? 0 : infinity());
    const i32 exponent = std::max(std::ilogb(value), 1 - bias());
    // The leading one, or a carry out of it, adds itself to the exponent's field.
    const u64 significand = round_to_even(std::ldexp(std::fabs(value), fraction_ - exponent));
    return top | std::min(infinity(), (static_cast<u64>(exponent + bias() - 1) << fraction_) + significand);
  }

  // The bit for its class in the mask of llvm.is.fpclass. Negative classes mirror the positive ones.
  u32 class_bit(u64 bits) const {
    const u64 magnitude = bits & (sign() - 1);
    if (magnitude > infinity()) return magnitude >= quiet_nan() ? 1 : 0;
    const u32 rank = magnitude == 0 ? 0 : magnitude >> fraction_ == 0 ? 1 : magnitude < infinity() ? 2 : 3;
    return bits & sign() ? 5 - rank : 6 + rank;
  }

  u64 quiet_nan() const { return infinity() | u64{1} << (fraction_ - 1); }

  static double round_to_even(double value) { return std::copysign(value - std::remainder(value, 1.0), value); }

 private:
  u64 sign() const { return u64{1} << (width_ - 1); }
  u64 infinity() const { return (sign() - 1) & ~low_mask(fraction_); }
  i32 bias() const { return infinity() >> (fraction_ + 1); }

  u32 width_;
  i32 fraction_;
};

// Zeros of different signs are ordered, which every one of the four operations allows.
double extreme(bool is_least, double a, double b) {
  const bool is_less = a == b ? std::signbit(a) : a < b;
  return is_less == is_least ? a : b;
}

// No operand is a NaN.
std::optional<double> calculate(Op op, Type type, double a, double b, double c) {
  switch (op) {
    case Op::fadd: return a + b;
    case Op::fsub: return a - b;
    case Op::fmul: return a * b;
    case Op::fdiv: return a / b;
    case Op::frem: return std::fmod(a, b);
    case Op::sqrt: return std::sqrt(a);
    case Op::fma:
    case Op::fmuladd:
      if (type.bits() == 16) return std::nullopt;
      return type == types::f64 ? std::fma(a, b, c) : std::fmaf(a, b, c);
    case Op::minnum:
    case Op::minimum: return extreme(true, a, b);
    case Op::maxnum:
    case Op::maximum: return extreme(false, a, b);
    case Op::floor: return std::floor(a);
    case Op::ceil: return std::ceil(a);
    case Op::ftrunc: return std::trunc(a);
    case Op::round: return std::round(a);
    case Op::rint:
    case Op::nearbyint:
    case Op::roundeven: return std::isinf(a) ? a : Format::round_to_even(a);
    default: return std::nullopt;
  }
}

std::optional<LaneBits> from_integer(bool is_signed, u32 width, LaneBits bits, Type to) {
  const bool is_negative = is_signed && bits >> (width - 1);
  const LaneBits magnitude = is_negative ? -bits & ~LaneBits{0} >> (128 - width) : bits;
  if (magnitude >> 64) return std::nullopt;
  u64 word = magnitude;
  // Bits that a double would drop are kept as one sticky bit, so that only the second rounding counts.
  if (to != types::f64 && word >> 53) word = (word & ~low_mask(11)) | (word & low_mask(11) ? 1 << 11 : 0);
  return Format(to).encode(is_negative ? -static_cast<double>(word) : static_cast<double>(word));
}

std::optional<LaneBits> to_integer(Op op, double value, u32 width) {
  const bool is_signed = op == Op::fptosi || op == Op::fptosi_sat;
  const double limit = std::ldexp(1, width - is_signed);
  value = std::trunc(value);
  if (value < limit && value >= (is_signed ? -limit : 0))
    return value < 0 ? -static_cast<LaneBits>(-value) : static_cast<LaneBits>(value);
  // The plain conversions give poison here. Programs that rely on what the machine does are left to it.
  if (op == Op::fptosi || op == Op::fptoui) return std::nullopt;
  const LaneBits most = ~LaneBits{0} >> (128 - width) >> is_signed;
  return std::isnan(value) ? 0 : value > 0 ? most : is_signed ? ~most : 0;
}

}  // namespace

std::optional<LaneBits> evaluate_float(const Inst& inst, Type from, const LaneBits (&operands)[3]) {
  const Op op = inst.op();
  const Type to = inst.type().element();
  const LaneBits sign = LaneBits{1} << (from.bits() - 1);
  if (op == Op::fneg) return operands[0] ^ sign;
  if (op == Op::fabs) return operands[0] & ~sign;
  if (op == Op::copysign) return (operands[0] & ~sign) | (operands[1] & sign);
  if (to.is_float() && to.bits() > 64) return std::nullopt;
  if (op == Op::sitofp || op == Op::uitofp) return from_integer(op == Op::sitofp, from.bits(), operands[0], to);
  if (!from.is_float() || from.bits() > 64) return std::nullopt;

  const Format format(from);
  const double a = format.decode(operands[0]);
  const double b = format.decode(operands[1]);
  const double c = format.decode(operands[2]);
  switch (op) {
    case Op::fcmp: return (static_cast<u32>(inst.predicate()) & (a == b ? 1 : a > b ? 2 : a < b ? 4 : 8)) != 0;
    case Op::is_fpclass: return inst.payload() >> format.class_bit(operands[0]) & 1;
    case Op::fpext:
    case Op::fptrunc: return Format(to).encode(a);
    case Op::fptosi:
    case Op::fptoui:
    case Op::fptosi_sat:
    case Op::fptoui_sat: return to_integer(op, a, to.bits());
    default: break;
  }
  // Which operand's NaN comes out is the machine's business.
  if (std::isnan(a) || std::isnan(b) || std::isnan(c)) return std::nullopt;
  const std::optional<double> result = calculate(op, to, a, b, c);
  if (!result) return std::nullopt;
  return std::isnan(*result) ? format.quiet_nan() : format.encode(*result);
}

}  // namespace lathe::ir
