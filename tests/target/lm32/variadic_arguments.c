// RUN: %run %s | FileCheck %s --match-full-lines
#include <stdarg.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

struct Large { int words[30]; };
struct Odd { char bytes[67]; };

static void walk(const char* kinds, va_list list) {
  for (; *kinds; ++kinds) {
    if (*kinds == 'i') printf("%d ", va_arg(list, int));
    if (*kinds == 'w') printf("%llx ", va_arg(list, long long));
    if (*kinds == 'd') printf("%g ", va_arg(list, double));
    if (*kinds == 'o') printf("%s ", va_arg(list, struct Odd).bytes + 60);
    if (*kinds == 'l') {
      const struct Large large = va_arg(list, struct Large);
      printf("%d-%d ", large.words[0], large.words[29]);
    }
  }
  puts("end");
}

NOINLINE void twice(const char* kinds, ...) {
  va_list list, copy;
  va_start(list, kinds);
  va_copy(copy, list);
  walk(kinds, list);
  walk(kinds, copy);
}

// The last named parameter skips r8, so the others follow it on the stack.
NOINLINE void after_a_gap(int a, int b, int c, int d, int e, int f, int g, long long h, ...) {
  va_list list;
  va_start(list, h);
  printf("%d %llx ", a + b + c + d + e + f + g, h);
  walk("iw", list);
}

// Its registers are stored above a frame that is realigned, and that grows.
NOINLINE int in_a_dynamic_frame(int count, ...) {
  _Alignas(64) volatile int aligned = 0;
  volatile int values[count];
  va_list list;
  va_start(list, count);
  for (int i = 0; i < count; ++i) values[i] = va_arg(list, int);
  for (int i = 0; i < count; ++i) aligned = aligned * 2 + values[i];
  return aligned;
}

int main(void) {
  // The fourth straddles r8 and the stack.
  twice("ddddd", 0.5, 1.5, 2.5, 3.25, 4.5);
  // CHECK-COUNT-2: 0.5 1.5 2.5 3.25 4.5 end
  twice("iwliw", 1, 0x200000003, (struct Large){{4, [29] = 5}}, 6, 0x700000008);
  // CHECK-COUNT-2: 1 200000003 4-5 6 700000008 end
  twice("oi", (struct Odd){{[60] = 'a', 'b', 'c', 'd', 'e', 'f'}}, 9);
  // CHECK-COUNT-2: abcdef 9 end
  after_a_gap(1, 2, 3, 4, 5, 6, 7, 0x100000002, 3, 0x400000005);
  // CHECK-NEXT: 28 100000002 3 400000005 end
  printf("%d\n", in_a_dynamic_frame(10, 1, 0, 0, 0, 0, 0, 1, 0, 1, 1));
  // CHECK-NEXT: 523
}
