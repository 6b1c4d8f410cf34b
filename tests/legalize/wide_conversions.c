// Floats convert to and from integers that are wider than libgcc's, and huge integers divide and multiply.
// RUN: %compare %s

#include <stdio.h>

typedef _BitInt(300) Signed;
typedef unsigned _BitInt(300) Unsigned;

static void show(Unsigned value) {
  for (int shift = 256; shift >= 0; shift -= 64) printf("%016llx", (unsigned long long)(value >> shift));
  printf("\n");
}

volatile double values[] = {0, 0.75, 1, 12345.678, 0x1.fffffffffffffp52, 0x1.23456789abcdfp100, 0x1.8p298};

int main(void) {
  for (unsigned i = 0; i < sizeof values / sizeof *values; ++i) {
    const double x = values[i];
    show((Unsigned)x), show((Signed)-x), show((Signed)(__float128)x);
    if (x < 1e30) show((Signed)(float)-x);
    const Signed n = (Signed)x * 3 / 7 + 1;
    printf("%a %a %a\n", (double)n, (double)-n, (double)(Unsigned)n);
  }
}
