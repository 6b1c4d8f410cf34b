// The two kinds of immediate that only some numbers have.

#include "target/aarch64/operands.h"

namespace lathe::aarch64 {

// Rotating a run's start to bit 0 shows the element: its ones at the bottom, and its zeros at the very top.
std::optional<i32> encode_bitmask(u64 number, u32 width) {
  if (width == 32) number = (number & 0xffff'ffff) * 0x1'0000'0001;
  if (number == 0 || number == ~u64{0}) return {};
  const int start = std::countr_zero(number & (number + 1)) % 64;
  const u64 rotated = std::rotr(number, start);
  const int ones = std::countr_one(rotated);
  const int size = ones + std::countl_zero(rotated);
  if (std::rotr(number, size) != number) return {};
  return (size & 64) << 6 | (-start & (size - 1)) << 6 | ((-2 * size | (ones - 1)) & 63);
}

u64 decode_bitmask(u32 fields, u32 width) {
  const u32 size = std::bit_floor((fields >> 6 & 64) | (~fields & 63) | 1);
  u64 number = low_mask((fields & (size - 1)) + 1);
  for (u32 filled = size; filled < 64; filled *= 2) number |= number << filled;
  return std::rotr(number, fields >> 6 & 63) & low_mask(width);
}

// A sign, an exponent from -3 to 4, and four bits of fraction.
std::optional<i32> encode_small_float(u64 bits, u32 width) {
  const u32 fraction_bits = width == 32 ? 23 : 52;
  const u32 exponent_bits = width - 1 - fraction_bits;
  const auto exponent =
      static_cast<i64>((bits >> fraction_bits & low_mask(exponent_bits)) - low_mask(exponent_bits - 1));
  if (bits & low_mask(fraction_bits - 4) || exponent < -3 || exponent > 4) return {};
  return static_cast<i32>(bits >> (width - 1) << 7 | ((exponent - 1) & 7) << 4 | (bits >> (fraction_bits - 4) & 15));
}

double decode_small_float(u32 fields) {
  const double magnitude = ((16 + (fields & 15)) << ((fields >> 4 & 7) ^ 4)) / 128.0;
  return fields & 128 ? -magnitude : magnitude;
}

}  // namespace lathe::aarch64
