// RUN: %compare %s
#include <stdarg.h>
#include <stdio.h>

struct Pair { long whole; double part; };
struct Large { long words[40]; };

static void walk(const char* kinds, va_list list) {
  for (; *kinds; ++kinds) {
    if (*kinds == 'i') printf("%d ", va_arg(list, int));
    if (*kinds == 'd') printf("%g ", va_arg(list, double));
    if (*kinds == 'L') printf("%Lg ", va_arg(list, long double));
    if (*kinds == 'w') printf("%ld ", (long)(va_arg(list, __int128) >> 64));
    if (*kinds == 'p') printf("%g ", va_arg(list, struct Pair).part);
    if (*kinds == 'l') printf("%ld ", va_arg(list, struct Large).words[39]);
  }
  puts("");
}

__attribute__((noinline)) void twice(double named, const char* kinds, ...) {
  va_list list, copy;
  va_start(list, kinds);
  va_copy(copy, list);
  printf("%g: ", named);
  walk(kinds, list);
  walk(kinds, copy);
}

__attribute__((noinline)) long after_stack_parameters(long a, long b, long c, long d, long e, long f, long g, ...) {
  va_list list;
  va_start(list, g);
  return a + b + c + d + e + f + g * va_arg(list, long);
}

#ifndef __x86_64__
#define ms_abi
#define __builtin_ms_va_list va_list
#define __builtin_ms_va_start va_start
#endif

__attribute__((noinline, ms_abi)) double windows(int count, ...) {
  __builtin_ms_va_list list;
  __builtin_ms_va_start(list, count);
  double sum = 0;
  while (count--) sum = sum * 2 + __builtin_va_arg(list, double);
  return sum;
}

int main(void) {
  struct Large large = {.words[39] = 39};
  twice(0.5, "");
  twice(1.5, "iiiiiiiddddddddd", 1, 2, 3, 4, 5, 6, 7, 1., 2., 3., 4., 5., 6., 7., 8., 9.);
  twice(2.5, "iLwpliL", 1, 2.5L, (__int128)3 << 64, (struct Pair){4, 4.5}, large, 5, 6.5L);
  printf("%ld %g\n", after_stack_parameters(1, 2, 3, 4, 5, 6, 7, 100L), windows(5, 1., 2., 3., 4., 5.));
}
