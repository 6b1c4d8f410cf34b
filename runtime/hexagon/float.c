// The IEEE 754 arithmetic that some or all versions of Hexagon have no instruction for, done on integers. Results are
// rounded to nearest, whatever the mode, and raise no flags. A NaN has all its bits set, as the machine's own do.

#include <stdbool.h>
#include <stdint.h>

enum { fraction_bits = 52, bias = 1023, top_exponent = 2047 };
static const uint64_t sign_bit = UINT64_C(1) << 63;
static const uint64_t hidden_bit = UINT64_C(1) << fraction_bits;
static const uint64_t infinity = (uint64_t)top_exponent << fraction_bits;
static const uint64_t not_a_number = UINT64_MAX;

typedef union {
  double number;
  uint64_t bits;
} Double;

static uint64_t bits_of(double number) { return (Double){.number = number}.bits; }
static double with_bits(uint64_t bits) { return (Double){.bits = bits}.number; }
static uint64_t magnitude_of(double number) { return bits_of(number) & ~sign_bit; }
static uint64_t sign_of(double number) { return bits_of(number) & sign_bit; }

// A number that is finite and not zero: `significand` / 2^63 * 2^(`exponent` - bias).
typedef struct {
  uint64_t significand;
  int exponent;
} Parts;

static Parts normalized(uint64_t significand, int exponent) {
  const int shift = __builtin_clzll(significand);
  return (Parts){significand << shift, exponent - shift};
}

static Parts parts_of(uint64_t magnitude) {
  const int exponent = (int)(magnitude >> fraction_bits);
  const uint64_t significand = (magnitude & (hidden_bit - 1)) | (exponent ? hidden_bit : 0);
  return normalized(significand << (63 - fraction_bits), exponent ? exponent : 1);
}

// The lowest bit remembers whether any one was lost.
static uint64_t shifted_right(uint64_t bits, int count) {
  return count >= 64 ? bits != 0 : bits >> count | ((bits & ((UINT64_C(1) << count) - 1)) != 0);
}

// A carry out of the significand raises the exponent, up to infinity if need be.
static double rounded(uint64_t sign, uint64_t significand, int exponent) {
  const Parts parts = normalized(significand, exponent);
  if (parts.exponent >= top_exponent) return with_bits(sign | infinity);
  const int spare = 63 - fraction_bits;
  const bool is_normal = parts.exponent > 0;
  const uint64_t bits = is_normal ? parts.significand : shifted_right(parts.significand, 1 - parts.exponent);
  const uint64_t kept = bits >> spare;
  const uint64_t lost = bits & ((1 << spare) - 1);
  const bool rounds_up = lost + (kept & 1) > 1 << (spare - 1);
  return with_bits(sign | (((uint64_t)(is_normal ? parts.exponent - 1 : 0) << fraction_bits) + kept + rounds_up));
}

double __hexagon_adddf3(double a, double b) {
  if (magnitude_of(a) < magnitude_of(b)) {
    const double larger = b;
    b = a;
    a = larger;
  }
  const bool subtracts = sign_of(a) != sign_of(b);
  if (magnitude_of(a) > infinity) return with_bits(not_a_number);
  if (subtracts && magnitude_of(a) == magnitude_of(b)) return with_bits(magnitude_of(a) == infinity ? not_a_number : 0);
  if (magnitude_of(a) == infinity || magnitude_of(b) == 0) return a;

  // One shift more leaves room for a carry.
  const Parts x = parts_of(magnitude_of(a));
  const Parts y = parts_of(magnitude_of(b));
  const uint64_t larger = x.significand >> 1;
  const uint64_t smaller = shifted_right(y.significand, x.exponent - y.exponent + 1);
  return rounded(sign_of(a), subtracts ? larger - smaller : larger + smaller, x.exponent + 1);
}

double __hexagon_subdf3(double a, double b) { return __hexagon_adddf3(a, with_bits(bits_of(b) ^ sign_bit)); }

double __hexagon_muldf3(double a, double b) {
  const uint64_t sign = sign_of(a) ^ sign_of(b);
  const bool has_zero = magnitude_of(a) == 0 || magnitude_of(b) == 0;
  const bool has_infinity = magnitude_of(a) == infinity || magnitude_of(b) == infinity;
  if (magnitude_of(a) > infinity || magnitude_of(b) > infinity || (has_zero && has_infinity))
    return with_bits(not_a_number);
  if (has_zero || has_infinity) return with_bits(has_zero ? sign : sign | infinity);

  const Parts x = parts_of(magnitude_of(a));
  const Parts y = parts_of(magnitude_of(b));
  const uint64_t x_low = (uint32_t)x.significand, x_high = x.significand >> 32;
  const uint64_t y_low = (uint32_t)y.significand, y_high = y.significand >> 32;
  const uint64_t lowest = x_low * y_low;
  const uint64_t first_cross = x_high * y_low + (lowest >> 32);
  const uint64_t second_cross = x_low * y_high + (uint32_t)first_cross;
  const uint64_t high = x_high * y_high + (first_cross >> 32) + (second_cross >> 32);
  return rounded(sign, high | ((uint32_t)(lowest | second_cross) != 0), x.exponent + y.exponent - bias + 1);
}

double __hexagon_divdf3(double a, double b) {
  const uint64_t sign = sign_of(a) ^ sign_of(b);
  const bool is_zero = magnitude_of(a) == 0 || magnitude_of(b) == infinity;
  const bool is_infinite = magnitude_of(a) == infinity || magnitude_of(b) == 0;
  if (magnitude_of(a) > infinity || magnitude_of(b) > infinity || (is_zero && is_infinite))
    return with_bits(not_a_number);
  if (is_zero || is_infinite) return with_bits(is_zero ? sign : sign | infinity);

  enum { steps = fraction_bits + 4 };  // The first may give a zero, and rounding needs two bits.
  const Parts x = parts_of(magnitude_of(a));
  const Parts y = parts_of(magnitude_of(b));
  const uint64_t divisor = y.significand >> 1;
  uint64_t remainder = x.significand >> 1;
  uint64_t quotient = 0;
  for (int step = 0; step < steps; ++step) {
    const bool fits = divisor <= remainder;
    remainder = (remainder - (fits ? divisor : 0)) << 1;
    quotient = quotient << 1 | fits;
  }
  return rounded(sign, quotient | (remainder != 0), x.exponent - y.exponent + bias + 64 - steps);
}

// Only llc's code calls these two. A double has over twice the precision of a float, so rounding twice does no harm.

float __hexagon_divsf3(float a, float b) { return (float)__hexagon_divdf3(a, b); }

float __hexagon_sqrtf(float a) {
  if (magnitude_of(a) == 0 || bits_of(a) == infinity) return a;
  if (bits_of(a) > infinity) return (float)with_bits(not_a_number);

  // The radicand is in [1, 4), times 2^62. Each step settles one bit of its root, which is in [1, 2), times 2^31.
  const Parts x = parts_of(bits_of(a));
  const int odd = (x.exponent - bias) & 1;
  const uint64_t radicand = x.significand >> (1 - odd);
  uint32_t root = 0;
  for (uint32_t bit = UINT32_C(1) << 31; bit != 0; bit >>= 1)
    if ((uint64_t)(root | bit) * (root | bit) <= radicand) root |= bit;
  return (float)rounded(0, (uint64_t)root << 32 | ((uint64_t)root * root != radicand),
                        (x.exponent - bias - odd) / 2 + bias);
}
