// Averages, high products and saturating packs, as LLVM's vectoriser leaves them: extend, compute, truncate.

#include "legalize/vector_idioms.h"

#include "legalize/vector_builder.h"

namespace lathe::legalize {

using namespace ir;

namespace {

class Matcher {
 public:
  Matcher(const Function& function, Type narrow) : function_(function), narrow_(narrow), bits_(narrow.element_bits()) {}

  // (a + b + 1) >> 1
  std::optional<NarrowOperation> average(Value value) const {
    const Value sum = left_of(value, Op::lshr, 1);
    if (!sum || function_.op(sum) != Op::add) return std::nullopt;
    for (const u32 side : {0, 1}) {
      const Inst& inner = function_[function_[sum][side]];
      if (inner.op() != Op::add) continue;
      const Value terms[] = {inner[0], inner[1], function_[sum][1 - side]};
      for (u32 one = 0; one < 3; ++one)
        if (splat_constant(function_, terms[one]) == 1)
          return on_narrow(Op::uaverage, Op::zext, terms[(one + 1) % 3], terms[(one + 2) % 3]);
    }
    return std::nullopt;
  }

  // (a * b) >> bits
  std::optional<NarrowOperation> high_product(Value value) const {
    Value product = left_of(value, Op::lshr, bits_);
    if (!product) product = left_of(value, Op::ashr, bits_);
    if (!product || function_.op(product) != Op::mul) return std::nullopt;
    const Inst& factors = function_[product];
    const auto as_unsigned = on_narrow(Op::umul_high, Op::zext, factors[0], factors[1]);
    return as_unsigned ? as_unsigned : on_narrow(Op::smul_high, Op::sext, factors[0], factors[1]);
  }

  std::optional<NarrowOperation> clamp(Value value) const {
    const u64 signed_max = low_mask(bits_ - 1);
    const u64 signed_min = ~signed_max & low_mask(function_.type(value).element_bits());
    if (const Value wide = clamped(value, signed_min, signed_max)) return NarrowOperation{Op::pack_signed, wide, {}};
    if (const Value wide = clamped(value, 0, low_mask(bits_))) return NarrowOperation{Op::pack_unsigned, wide, {}};
    return std::nullopt;
  }

 private:
  // The x of `op x, constant`, or none.
  Value left_of(Value value, Op op, u64 constant) const {
    if (!value || function_.op(value) != op) return {};
    return splat_constant(function_, function_[value][1]) == constant ? function_[value][0] : Value();
  }

  Value clamped(Value value, u64 least, u64 most) const {
    Value raised = left_of(value, Op::smin, most);
    if (!raised && least == 0) raised = left_of(value, Op::umin, most);
    return raised ? left_of(raised, Op::smax, least) : left_of(left_of(value, Op::smax, least), Op::smin, most);
  }

  Value before_extension(Op extension, Value value) const {
    const Inst& inst = function_[value];
    if (inst.op() == extension) return function_.type(inst[0]) == narrow_ ? inst[0] : Value();
    const std::optional<u64> bits = splat_constant(function_, value);
    if (!bits) return {};
    const bool fits = extension == Op::zext ? fits_unsigned(*bits, bits_)
                                            : fits_signed(sign_extend(*bits, inst.type().element_bits()), bits_);
    return fits ? value : Value();
  }

  std::optional<NarrowOperation> on_narrow(Op op, Op extension, Value a, Value b) const {
    a = before_extension(extension, a);
    b = before_extension(extension, b);
    return a && b ? std::optional(NarrowOperation{op, a, b}) : std::nullopt;
  }

  const Function& function_;
  const Type narrow_;
  const u32 bits_;
};

}  // namespace

std::optional<NarrowOperation> match_narrow_operation(const Function& function, const Inst& trunc) {
  const Type narrow = trunc.type();
  const u32 wide_bits = function.type(trunc[0]).element_bits();
  const bool has_common_lanes = narrow.element() == types::i8 || narrow.element() == types::i16;
  if (!has_common_lanes || (wide_bits != 16 && wide_bits != 32)) return std::nullopt;
  const Matcher matcher(function, narrow);
  if (const auto average = matcher.average(trunc[0])) return average;
  if (const auto product = matcher.high_product(trunc[0])) return product;
  return matcher.clamp(trunc[0]);
}

}  // namespace lathe::legalize
