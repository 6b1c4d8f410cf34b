// A conditional branch reaches 32 KB. Each of these must go further, one forward and one back.
// RUN: %compare %s --target=ppc64
// RUN: %compare %s --target=ppc64le

#include <stdio.h>

#define TEN(x) x x x x x x x x x x

int main(void) {
  volatile unsigned total = 1;
  for (volatile int round = 0; round < 4; ++round) {
    if (round & 1) {
      TEN(TEN(TEN(total += 3; total ^= 5; total *= 7;)))
    }
    printf("%u\n", total);
  }
  return 0;
}
