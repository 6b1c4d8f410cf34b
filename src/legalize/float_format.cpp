#include "legalize/float_format.h"

#include <algorithm>

#include "legalize/term.h"
#include "support/error.h"

namespace lathe::legalize {

using namespace ir;

FloatFormat FloatFormat::of(Type type) {
  switch (type.kind()) {
    case TypeKind::f16: return {5, 10, 11};
    case TypeKind::bf16: return {8, 7, 8};
    case TypeKind::f32: return {8, 23, 24};
    case TypeKind::f64: return {11, 52, 53};
    case TypeKind::f80: return {15, 64, 64};
    case TypeKind::f128: return {15, 112, 113};
    default: unsupported("arithmetic on ", type);
  }
}

Value power_of_two(Builder& build, Type type, i32 exponent, bool is_negative) {
  const FloatFormat format = FloatFormat::of(type);
  const u64 biased = std::min<u64>(exponent + format.bias(), low_mask(format.exponent_bits));
  u64 words[2] = {format.has_integer_bit() ? u64{1} << 63 : 0, 0};
  words[format.exponent_position / 64] |= (u64{is_negative} << format.exponent_bits | biased)
                                          << format.exponent_position % 64;
  return splat_words(build, type, words);
}

}  // namespace lathe::legalize
