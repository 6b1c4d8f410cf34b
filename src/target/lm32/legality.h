// The types and operations that selection takes. The legaliser rewrites all others, floats into calls to libgcc.
#pragma once

#include "legalize/legality.h"
#include "target/lm32/features.h"

namespace lathe::lm32 {

class Legality final : public legalize::Legality {
 public:
  explicit Legality(Features features)
      : legalize::Legality({.word = ir::types::i32,
                            .widest_move = ir::types::i32,
                            .atomic_bits = 32,
                            .allows_misalignment = false,
                            .has_multiplier = features.has(Feature::multiply)}) {
    using ir::Op;
    constexpr legalize::TypeSet bit = {ir::types::i1};
    constexpr legalize::TypeSet word = {ir::types::i32};
    constexpr legalize::TypeSet integers = {ir::types::i8, ir::types::i16, ir::types::i32};
    constexpr legalize::TypeSet pointer = {ir::Type::pointer(32)};

    allow_types(bit | integers | pointer);
    allow({Op::select}, bit | integers | pointer);
    // A narrow type has only the operations that do not mind what is above it in its register.
    allow({Op::bit_and, Op::bit_or, Op::bit_xor}, bit | integers);
    allow({Op::add, Op::sub, Op::mul, Op::shl}, integers);
    allow({Op::lshr, Op::ashr}, word);
    allow({Op::icmp}, word | pointer);
    if (features.has(Feature::divide)) allow({Op::udiv, Op::urem}, word);
  }

  // Results come back in r1 to r4.
  bool can_return(const ir::Signature& signature) const override {
    u64 words = 0;
    for (const ir::Param& result : signature.results) words += parts_of(result.type).count;
    return words <= 4;
  }
};

}  // namespace lathe::lm32
