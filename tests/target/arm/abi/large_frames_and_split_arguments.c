// RUN: %compare %s --target=arm
// RUN: %compare %s --target=thumb --clang=-fno-omit-frame-pointer
// Locals, arguments and spills lie beyond every offset's reach. Copies and `...` begin in registers.

#include <stdarg.h>
#include <stdio.h>

struct Large {
  char bytes[70003];
};
struct Aligned {
  long long words[9];
};

#define OPAQUE __attribute__((noinline))

OPAQUE long sum(int first, struct Large large, short last, double scale) {
  volatile char local[40001];
  volatile double reals[700];
  volatile short halves[3000];
  local[40000] = first, reals[699] = scale, halves[2999] = last;
  long total = 0;
  for (unsigned i = 0; i < sizeof large.bytes; ++i) total = total * 3 % 1000003 + large.bytes[i];
  return (total + local[40000] + halves[2999]) * reals[699];
}

OPAQUE long long skips_r1(int first, struct Aligned aligned, int last) {
  return first + aligned.words[0] * aligned.words[8] + last;
}

OPAQUE double unnamed(float scale, const char *kinds, ...) {
  va_list list, copy;
  va_start(list, kinds);
  va_copy(copy, list);
  double total = 0;
  for (; *kinds; ++kinds) {
    if (*kinds == 'i') total += va_arg(copy, int);
    if (*kinds == 'l') total += va_arg(copy, long long);
    if (*kinds == 'd') total += va_arg(copy, double);
    if (*kinds == 'a') total += va_arg(copy, struct Aligned).words[8];
    total *= scale;
  }
  return total;
}

OPAQUE void *caller(void) { return __builtin_return_address(0); }

int main(int count, char **arguments) {
  struct Large large;
  const struct Aligned aligned = {{1LL << 33, [8] = 5}};
  _Alignas(256) volatile long far = count;
  for (unsigned i = 0; i < sizeof large.bytes; ++i) large.bytes[i] = i * 7;
  for (int i = 0; i < 3; ++i) printf("%ld %d\n", sum(i, large, far, 1.5 * i), (int)((unsigned long)&far % 256));
  printf("%lld\n", skips_r1(1, aligned, 2));
  printf("%g %g\n", unnamed(2, "ilid", 1, 1LL << 40, 3, 4.5), unnamed(3, "aidi", aligned, 2, 0.25, 7));
  return caller() == 0 || !arguments;
}
