// RUN: %compare %s --target=ppc64le --link=-lm
// RUN: %compare %s --target=ppc64 --link=-lm

#include <math.h>
#include <stdio.h>
#include <string.h>

volatile long double values[] = {0.0L, 1.0L, 1.0L + 0x1p-80L, 1.0L - 0x1p-80L, -3.0L + 0x1p-70L, 1e15L / 7};
enum { count = sizeof values / sizeof values[0] };

static void show(long double value) {
  unsigned __int128 bits;
  memcpy(&bits, &value, sizeof bits);
  printf("%La %llx %llx\n", value, (unsigned long long)(bits >> 64), (unsigned long long)bits);
}

int main(void) {
  for (int i = 0; i < count; ++i) {
    const long double a = values[i];
    int exponent;
    show(-a);
    show(fabsl(a));
    show(floorl(a));
    show(frexpl(a, &exponent));
    show((long)a);
    show((unsigned __int128)fabsl(a) << 40 | 1);
    show((unsigned)i * 0x7fffffffU);
    printf("%d %d %d %a %a\n", (int)fmodl(a, 1000), !!signbit(a), !!isnormal(a), (double)a, (float)a);
    for (int j = 0; j < count; ++j) {
      const long double b = values[j];
      printf("%d%d%d%d%d\n", a < b, a <= b, a == b, a != b, !(a > b));
      show(a * b + a / (b + 5) - b);
      show(copysignl(a, b));
    }
  }
}
