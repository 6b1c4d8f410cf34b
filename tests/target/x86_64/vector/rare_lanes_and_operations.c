// What the random vector test does not reach: other floats, the C library, strict arithmetic and varargs.
// RUN: %compare %s --link=-lm

#include <fenv.h>
#include <stdarg.h>
#include <stdio.h>

typedef float Floats3 __attribute__((ext_vector_type(3)));
typedef float Floats4 __attribute__((ext_vector_type(4)));
typedef double Doubles8 __attribute__((ext_vector_type(8)));
typedef __float128 Quads2 __attribute__((ext_vector_type(2)));
typedef _Bool Flags13 __attribute__((ext_vector_type(13)));

static volatile Floats3 three = {1, 2, 4};
static volatile Doubles8 eight = {1, 2, 3, 4, 5, 6, 7, 8};
static volatile Quads2 quads = {1.5, -3};
static Flags13 flags;

// The register's fourth lane would be 0 / 0.
static __attribute__((noinline)) Floats3 divide_strictly(Floats3 a, Floats3 b) {
#pragma STDC FENV_ACCESS ON
  return a / b;
}

static __attribute__((noinline)) Floats4 sum(int count, ...) {
  va_list list;
  va_start(list, count);
  Floats4 total = 0;
  while (count--) total += va_arg(list, Floats4);
  va_end(list);
  return total;
}

static __attribute__((noinline)) void point_at_each(char** pointers, char* base, int count) {
  for (int i = 0; i < count; ++i) pointers[i] = pointers[i] ? base + i * 3 : base;
}

int main(int count, char** arguments) {
  feclearexcept(FE_ALL_EXCEPT);
  const Floats3 ones = divide_strictly(three, three);
  printf("%g %d\n", ones.z, fetestexcept(FE_INVALID));

  const Floats4 part = {1, 2, 3, count};
  printf("%g\n", sum(10, part, part, part, part, part, part, part, part, part, part).w);

  const Doubles8 sines = __builtin_elementwise_sin(eight);
  printf("%a %a\n", sines[0], sines[count + 5]);

  const Quads2 squares = quads * quads;
  printf("%g\n", (double)squares[count]);

  flags = __builtin_bit_cast(Flags13, (short)(count * 2050));
  flags = ~flags;
  printf("%d %d\n", flags[11], flags[count]);

  char* pointers[40] = {[7] = arguments[0], [38] = arguments[0]};
  point_at_each(pointers, arguments[0], 38 + count);
  printf("%td %td\n", pointers[38] - arguments[0], pointers[8] - arguments[0]);
}
