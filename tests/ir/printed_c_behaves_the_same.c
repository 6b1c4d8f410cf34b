// RUN: %python %tools/round_trip.py %s -O0
// RUN: %python %tools/round_trip.py %s -O2
// RUN: %python %tools/round_trip.py %s -O1 -ffp-model=strict

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

typedef int ints __attribute__((vector_size(16)));
typedef short shorts __attribute__((vector_size(8)));
typedef float floats __attribute__((vector_size(16)));

struct record {
  char tag;
  const char* text;
  long double weight;
  struct record* next;
} records[3] = {{'a', "quote \" and \\" + 2, 1.25L, &records[2]}, [2] = {'z', "", -0.0L, 0}};
extern struct record other_name[3] __attribute__((alias("records")));
_Thread_local int counter = 3;
volatile int seed = 5;

__attribute__((constructor)) static void start(void) { counter += seed; }

__attribute__((noinline)) static struct record heavier(struct record record, int count, ...) {
  va_list list;
  va_start(list, count);
  while (count--) record.weight += va_arg(list, double);
  va_end(list);
  return record;
}

__attribute__((noinline)) static unsigned __int128 mix(unsigned __int128 a, unsigned long b) {
  unsigned long product;
  return a * a / 7 + __builtin_mul_overflow(b, b, &product) + __builtin_rotateleft64(b, seed) + __builtin_clzl(b);
}

__attribute__((noinline)) static int dispatch(int code) {
  static void* const targets[] = {&&even, &&odd};
  char buffer[code + 1];
  memset(buffer, code, sizeof buffer);
  goto* targets[buffer[code] & 1];
even:
  switch (code) {
    case 0: return puts("zero");
    case 2: return seed;
    case 4: return counter;
    case 6: return code / 3;
    default: return -1;
  }
odd:
  __asm__("addl %1, %0" : "+m"(code) : "r"(seed));
  return code;
}

int main(void) {
  printf("%s %Lf\n", other_name[0].text, heavier(*records[0].next, 2, 0.5, (double)(seed / 3.0f)).weight);
  const unsigned __int128 wide = mix(((unsigned __int128)seed << 70) + 0x123456789, -seed);
  printf("%lx %lx\n", (unsigned long)(wide >> 64), (unsigned long)wide);
  for (int code = 0; code < 9; ++code) printf("%d\n", dispatch(code));

  const ints lanes = {seed, -seed, seed * 1000, 7};
  const ints chosen = ((lanes > 6) & (lanes << seed)) * __builtin_shufflevector(lanes, lanes, 3, 2, 1, 0);
  volatile shorts narrow = __builtin_convertvector(chosen, shorts);
  volatile floats real = __builtin_convertvector(narrow, floats) / 3;
  int exponent, expected = 8;
  const double fraction = frexp(fabs(real[2]) + floor(real[3]), &exponent);
  const int swapped = __atomic_compare_exchange_n(&counter, &expected, 1, 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
  printf("%d %a %d %d %d\n", narrow[3], fraction, exponent, swapped, __atomic_fetch_xor(&counter, 6, __ATOMIC_SEQ_CST));
}
