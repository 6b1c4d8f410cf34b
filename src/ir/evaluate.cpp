// Integer arithmetic at any width up to 128 bits. Where the result would be poison, any value serves.

#include "ir/evaluate.h"

#include <algorithm>

namespace lathe::ir {
namespace {

__extension__ using SignedBits = __int128;

class Arithmetic {
 public:
  explicit Arithmetic(u32 width) : width_(width), ones_(~LaneBits{0} >> (128 - width)) {}

  std::optional<LaneBits> apply(const Inst& inst, LaneBits a, LaneBits b, LaneBits c) const {
    switch (const Op op = inst.op()) {
      case Op::add:
      case Op::ptr_add: return a + b;
      case Op::sub: return a - b;
      case Op::mul: return a * b;
      case Op::udiv:
      case Op::urem:
      case Op::sdiv:
      case Op::srem: return divide(op, a, b);
      case Op::bit_and: return a & b;
      case Op::bit_or: return a | b;
      case Op::bit_xor: return a ^ b;
      case Op::shl: return b < width_ ? a << b : 0;
      case Op::lshr: return b < width_ ? a >> b : 0;
      case Op::ashr: return b < width_ ? to_signed(a) >> b : 0;
      case Op::rotl: return funnel(a, a, b % width_);
      case Op::rotr: return funnel(a, a, width_ - b % width_);
      case Op::fshl: return funnel(a, b, c % width_);
      case Op::fshr: return funnel(a, b, width_ - c % width_);
      case Op::smin: return to_signed(a) < to_signed(b) ? a : b;
      case Op::smax: return to_signed(a) > to_signed(b) ? a : b;
      case Op::umin: return std::min(a, b);
      case Op::umax: return std::max(a, b);
      case Op::umul_high: return width_ <= 64 ? std::optional(a * b >> width_) : std::nullopt;
      case Op::smul_high:
        return width_ <= 64 ? std::optional<LaneBits>(to_signed(a) * to_signed(b) >> width_) : std::nullopt;
      case Op::uadd_sat: return overflows(Op::uadd_overflow, a, b) ? ones_ : a + b;
      case Op::usub_sat: return a < b ? 0 : a - b;
      case Op::sadd_sat: return overflows(Op::sadd_overflow, a, b) ? bound(a) : a + b;
      case Op::ssub_sat: return overflows(Op::ssub_overflow, a, b) ? bound(a) : a - b;
      case Op::ushl_sat: return b < width_ && (a << b & ones_) >> b == a ? a << b : ones_;
      case Op::sshl_sat: return b < width_ && to_signed(a << b) >> b == to_signed(a) ? a << b : bound(a);
      case Op::uadd_overflow:
      case Op::sadd_overflow:
      case Op::usub_overflow:
      case Op::ssub_overflow:
      case Op::umul_overflow:
      case Op::smul_overflow: return overflows(op, a, b);
      case Op::abs: return to_signed(a) < 0 ? -a : a;
      case Op::ctpop: return std::popcount(static_cast<u64>(a)) + std::popcount(static_cast<u64>(a >> 64));
      case Op::ctlz: return trailing_zeros(reverse(a, 1));
      case Op::cttz: return trailing_zeros(a);
      case Op::bswap: return reverse(a, 8);
      case Op::bitreverse: return reverse(a, 1);
      case Op::icmp: return holds(inst.predicate(), a, b);
      case Op::trunc:
      case Op::zext: return a;
      case Op::sext: return to_signed(a);
      default: return std::nullopt;
    }
  }

 private:
  SignedBits to_signed(LaneBits a) const { return static_cast<SignedBits>(a << (128 - width_)) >> (128 - width_); }
  // The signed limit on the side of zero where `a` is.
  LaneBits bound(LaneBits a) const { return to_signed(a) < 0 ? ~(ones_ >> 1) : ones_ >> 1; }

  std::optional<LaneBits> divide(Op op, LaneBits a, LaneBits b) const {
    if (b == 0) return std::nullopt;
    if (op == Op::udiv || op == Op::urem) return op == Op::udiv ? a / b : a % b;
    if (b == ones_) return op == Op::sdiv ? -a : 0;
    return op == Op::sdiv ? to_signed(a) / to_signed(b) : to_signed(a) % to_signed(b);
  }

  // `left` is at most the width.
  LaneBits funnel(LaneBits high, LaneBits low, u32 left) const {
    return left == 0 ? high : left == width_ ? low : high << left | low >> (width_ - left);
  }

  LaneBits reverse(LaneBits a, u32 step) const {
    LaneBits reversed = 0;
    for (u32 bit = 0; bit < width_; bit += step) reversed = reversed << step | (a >> bit & low_mask(step));
    return reversed;
  }

  u32 trailing_zeros(LaneBits a) const {
    const u64 low = a;
    return std::min<u32>(width_, low ? std::countr_zero(low) : 64 + std::countr_zero(static_cast<u64>(a >> 64)));
  }

  bool overflows(Op op, LaneBits a, LaneBits b) const {
    switch (op) {
      case Op::uadd_overflow: return a > ones_ - b;
      case Op::usub_overflow: return a < b;
      case Op::sadd_overflow: return to_signed(((a + b) ^ a) & ((a + b) ^ b)) < 0;
      case Op::ssub_overflow: return to_signed((a ^ b) & ((a - b) ^ a)) < 0;
      case Op::umul_overflow: return b != 0 && a > ones_ / b;
      default: {
        auto magnitude = [&](LaneBits x) { return to_signed(x) < 0 ? -x & ones_ : x; };
        const LaneBits limit = (ones_ >> 1) + (to_signed(a ^ b) < 0);
        return b != 0 && magnitude(a) > limit / magnitude(b);
      }
    }
  }

  bool holds(Predicate predicate, LaneBits a, LaneBits b) const {
    switch (predicate) {
      case Predicate::eq: return a == b;
      case Predicate::ult: return a < b;
      case Predicate::ugt: return a > b;
      case Predicate::slt: return to_signed(a) < to_signed(b);
      case Predicate::sgt: return to_signed(a) > to_signed(b);
      default: return !holds(inverse(predicate), a, b);
    }
  }

  u32 width_;
  LaneBits ones_;
};

}  // namespace

std::optional<LaneBits> evaluate(const Inst& inst, Type from, const LaneBits (&operands)[3]) {
  // The two halves of a pair of doubles are kept in an order that need not be an integer's.
  if (from == types::double_double || inst.type() == types::double_double) return std::nullopt;
  if (inst.op() == Op::bitcast) return operands[0];
  if (inst.op() == Op::select) return operands[operands[0] ? 1 : 2];
  if (from.is_float() || inst.type().element().is_float()) return evaluate_float(inst, from, operands);
  return Arithmetic(from.bits()).apply(inst, operands[0], operands[1], operands[2]);
}

}  // namespace lathe::ir
