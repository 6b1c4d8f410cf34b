// RUN: %compare %s --target=ppc64le --clang=-mfloat128 --link=-lm
// RUN: clang --target=powerpc64-linux-gnu -mcpu=power8 -mfloat128 -O2 -c -emit-llvm %s -o - | lathe -O2 | FileCheck %s
// CHECK: bl __mulkf3

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define OUTLINE __attribute__((noinline))

typedef __float128 quad;
quad fabsf128(quad), sqrtf128(quad);
typedef struct {
  quad first, second;
} pair;

volatile quad values[] = {0, 1, -2.5Q, 1 + 0x1p-100Q, 1e9Q / 7, __builtin_nan("")};
enum { count = sizeof values / sizeof values[0] };

static void show(quad value) {
  unsigned long words[2];
  memcpy(words, &value, sizeof words);
  value == value ? printf("%lx %lx\n", words[0], words[1]) : puts("nan");
}

OUTLINE pair exchange(int unused, pair given) { return (pair){given.second, given.first * 3}; }

// The last two are beyond the vector registers.
OUTLINE quad last(quad a, quad b, quad c, quad d, quad e, quad f, quad g, quad h, quad i, quad j, quad k, quad l,
                  double between, quad m, quad n) {
  return a + l * between + m - n;
}

OUTLINE quad total(int size, ...) {
  va_list list;
  va_start(list, size);
  quad sum = 0;
  while (size-- > 0) sum += va_arg(list, quad) * va_arg(list, int);
  va_end(list);
  return sum;
}

int main(void) {
  for (int i = 0; i < count; ++i) {
    const quad a = values[i];
    show(-a);
    show(fabsf128(a));
    show(sqrtf128(a));
    show((quad)(i * -7) + (quad)(i * 3UL << 60) + (quad)(float)a + (quad)(double)a + (quad)((__int128)i << 90));
    if (a == a) printf("%d %ld %u\n", (int)a, (long)a, (unsigned)(a * a > 1e9 ? 0 : a * a));
    for (int j = 0; j < count; ++j) {
      const quad b = values[j];
      printf("%d%d%d%d%d%d\n", a < b, a <= b, a == b, a != b, a > b, __builtin_isunordered(a, b));
      show(j & 1 ? a / (b + 5) : b);
      show(exchange(0, (pair){a, b}).second);
      show(last(a, a, a, a, a, a, a, a, a, a, a, b, 0.5, a, b));
      show(total(3, a, 2, b, 3, a, 4));
    }
  }
}
