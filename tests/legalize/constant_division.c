// Division by a constant agrees with the divide instruction: for every dividend of 8 and 16 bits, and for wider ones
// at the multiples of the divisor that are nearest the ends of the range, where a reciprocal's error is largest.
// RUN: %compare %s

#include <stdio.h>

#define CHECK(Type, d, dividend)                                                                      \
  {                                                                                                   \
    volatile Type hidden = (Type)(d);                                                                 \
    const Type x = (Type)(dividend);                                                                  \
    if (x / (Type)(d) != x / hidden || x % (Type)(d) != x % hidden) printf("%s / %s\n", #Type, #d); \
  }
#define EVERY(Type, d) \
  for (int i = 0; i < 65536; ++i) CHECK(Type, d, i)
#define ENDS(Type, largest, d)                                                                    \
  for (int i = 0; i < 8; ++i) {                                                                   \
    const unsigned long near = (unsigned long)((largest) / (Type)(d) * (Type)(d)) + i / 2 - 2;    \
    CHECK(Type, d, i % 2 ? -near : near)                                                          \
  }
#define NARROW(d) \
  EVERY(unsigned _BitInt(8), d) EVERY(_BitInt(8), d) EVERY(unsigned _BitInt(16), d) EVERY(_BitInt(16), d)
#define WIDE(d) \
  ENDS(unsigned, ~0U, d) ENDS(int, 0x7fffffff, d) ENDS(unsigned long, ~0UL, d) ENDS(long, 0x7fffffffffffffff, d)
#define BOTH(d) NARROW(d) WIDE(d)

int main(void) {
  BOTH(2) BOTH(3) BOTH(7) BOTH(10) BOTH(14) BOTH(64) BOTH(127) BOTH(-5) BOTH(-128) BOTH(1000) BOTH(32765)
  WIDE(641) WIDE(1000000007) WIDE(0x7fffffff) WIDE(0x40000001) WIDE(0x7ffffffffffffffd) WIDE(0x100000007)
  puts("done");
}
