// RUN: %compare %s
// RUN: %compare %s -mattr=+sse3 --clang=-msse3 --clang=-fno-math-errno
#include <math.h>
#include <stdio.h>
#include <string.h>

typedef long double real;
volatile real values[] = {0, -0.0L, 1, -2.75L, 1e-4940L, 123456789.987654321L, INFINITY, NAN};
enum { count = sizeof values / sizeof *values };

// Deeper than the x87 stack, whichever operand is taken first.
__attribute__((noinline)) real deep(const real* v) {
  return v[0] - v[1] / (v[2] - v[3] / (v[4] - v[5] / (v[6] - v[7] / (v[8] - v[9] / (v[10] - v[11])))));
}

__attribute__((noinline)) _Complex long double swap(_Complex long double z) { return __builtin_complex(__imag__ z, __real__ z); }

int main(void) {
  for (int i = 0; i < count; ++i) {
    for (int j = 0; j < count; ++j) {
      const real a = values[i], b = values[j];
      printf("%d%d%d%d%d%d", a == b, a != b, a < b, a <= b, a > b, a >= b);
      printf("%d%d%d%d%d", !(a < b), !(a >= b), isunordered(a, b), islessgreater(a, b), !islessgreater(a, b));
      if (isfinite(a) && isfinite(b) && b != 0) printf(" %La %La %La %La", a + b, a - b, a * b, a / b);
      printf(" %La\n", a < b ? a : b);
    }
  }
  for (int i = 0; i < count - 2; ++i) {
    const real a = values[i];
    printf("%La %La %La %a %a ", -a, fabsl(a), sqrtl(fabsl(a)), (double)a, (float)a);
    printf("%d %ld %d %lu ", (int)a, (long)a, (short)(a / 1e4L), (unsigned long)(fabsl(a) * 1e11L));
    printf("%La %La %La %La\n", (real)(int)a, (real)(long)a, (real)(-1UL - i), (real)(float)a);
  }

  real terms[12];
  for (int i = 0; i < 12; ++i) terms[i] = values[5] / (i + 3);
  const _Complex long double swapped = swap(__builtin_complex(terms[0], terms[1]));
  printf("%La %La %La\n", deep(terms), __real__ swapped, __imag__ swapped);

  // A store leaves the six bytes of padding alone.
  _Alignas(16) unsigned char bytes[16];
  memset(bytes, 0xee, sizeof bytes);
  *(volatile real*)bytes = values[3];
  return bytes[10] + bytes[15];
}
