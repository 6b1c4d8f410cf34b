// RUN: %compare %s --target=ppc64le
// RUN: %compare %s --target=ppc64
// RUN: clang --target=powerpc64le-linux-gnu -O2 -c -emit-llvm %s -o - | lathe -O2 | FileCheck %s

#include <stdio.h>

#define OUTLINE __attribute__((noinline))

typedef unsigned __int128 wide;

// CHECK-LABEL: sum:
// CHECK: addc
// CHECK-NEXT: adde
// CHECK-NEXT: blr
OUTLINE wide sum(wide a, wide b) { return a + b; }

// CHECK-LABEL: difference:
// CHECK: subfc
// CHECK-NEXT: subfe
// CHECK-NEXT: blr
OUTLINE wide difference(wide a, wide b) { return a - b; }

// CHECK-LABEL: next:
// CHECK: addic
// CHECK-NEXT: addze
OUTLINE wide next(wide a) { return a + 5; }

OUTLINE wide previous(wide a) { return a - 1; }
OUTLINE wide negative(wide a) { return -a; }
OUTLINE wide less_word(wide a, unsigned long b) { return a - b; }
OUTLINE wide multiply_add(unsigned long a, unsigned long b, wide c) { return (wide)a * b + c; }
OUTLINE unsigned long end_around(unsigned long a, unsigned long b) { return a + b + (a + b < a); }

static void show(wide value) { printf("%lx:%lx\n", (unsigned long)(value >> 64), (unsigned long)value); }

int main(void) {
  static volatile wide values[] = {0, 1, -1UL, -5UL, (wide)1 << 64, (wide)1 << 127, -1, (wide)7 << 64 | 1UL << 63};
  for (int i = 0; i < 8; ++i) {
    const wide a = values[i];
    show(next(a));
    show(previous(a));
    show(negative(a));
    for (int j = 0; j < 8; ++j) {
      const wide b = values[j];
      show(sum(a, b));
      show(difference(a, b));
      show(less_word(a, b));
      show(multiply_add(a, b, a));
      show(end_around(a, b));
    }
  }
}
