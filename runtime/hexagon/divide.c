// Integer division, for which Hexagon has no instruction. Dividing by zero gives some number, and no trap.

#include <stdint.h>

// Long division, from the highest bit that the quotient can have.
#define DIVISION(Unsigned, Signed, leading_zeros, mode)                                                                \
  static inline Unsigned divide_##mode(Unsigned dividend, Unsigned divisor, int wants_remainder) {                     \
    Unsigned quotient = 0;                                                                                             \
    if (divisor != 0 && divisor <= dividend) {                                                                         \
      const int shift = leading_zeros(divisor) - leading_zeros(dividend);                                              \
      divisor <<= shift;                                                                                               \
      for (int step = 0; step <= shift; ++step, divisor >>= 1) {                                                       \
        const int fits = divisor <= dividend;                                                                          \
        dividend -= fits ? divisor : 0;                                                                                \
        quotient = quotient << 1 | fits;                                                                               \
      }                                                                                                                \
    }                                                                                                                  \
    return wants_remainder ? dividend : quotient;                                                                      \
  }                                                                                                                    \
  static inline Unsigned negated_if_##mode(int condition, Unsigned number) { return condition ? -number : number; }    \
                                                                                                                       \
  Unsigned __hexagon_udiv##mode##3(Unsigned a, Unsigned b) { return divide_##mode(a, b, 0); }                          \
  Unsigned __hexagon_umod##mode##3(Unsigned a, Unsigned b) { return divide_##mode(a, b, 1); }                          \
  Signed __hexagon_div##mode##3(Signed a, Signed b) {                                                                  \
    return negated_if_##mode((a ^ b) < 0, divide_##mode(negated_if_##mode(a < 0, a), negated_if_##mode(b < 0, b), 0)); \
  }                                                                                                                    \
  Signed __hexagon_mod##mode##3(Signed a, Signed b) {                                                                  \
    return negated_if_##mode(a < 0, divide_##mode(negated_if_##mode(a < 0, a), negated_if_##mode(b < 0, b), 1));       \
  }

DIVISION(uint32_t, int32_t, __builtin_clz, si)
DIVISION(uint64_t, int64_t, __builtin_clzll, di)
