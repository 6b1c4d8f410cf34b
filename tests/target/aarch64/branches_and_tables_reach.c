// TBZ reaches 32 KB and the other conditional branches 1 MB, beyond which they skip a plain branch. A jump table's
// entries are bytes, halfwords or words, as its targets' distances need.
//
// RUN: %compare %s --target=aarch64
//
// llc does not know how long a `.rept` is, so with those the program must print what it does without them.
// DEFINE: %{flags} =
// DEFINE: %{run} = clang --target=aarch64-linux-gnu -O2 -c -emit-llvm %s %{flags} -o - | lathe > %t.s && \
// DEFINE:   aarch64-linux-gnu-gcc %t.s -o %t && qemu-aarch64 -L /usr/aarch64-linux-gnu %t
// RUN: %{run} > %t.expected
// REDEFINE: %{flags} = -DHUGE
// RUN: %{run} | diff %t.expected -
// RUN: FileCheck %s < %t.s

#include <stdio.h>

#ifdef HUGE
#define NOPS(count) __asm__ volatile(".rept " #count "\n nop\n .endr")
#else
#define NOPS(count) sink = sink
#endif
// As many instructions as Lathe can count itself.
#define TEN(x) x x x x x x x x x x
#define STORES_100 TEN(TEN(sink = n;))

volatile int sink;

// CHECK-LABEL: far_bit:
// CHECK: tb{{n?}}z x0, #2, .+8
__attribute__((noinline)) void far_bit(int n) {
  if (n & 4) { TEN(TEN(STORES_100)) }
  sink += 1;
}

// CHECK-LABEL: far_condition:
// CHECK: b.{{..}} .+8
__attribute__((noinline)) int far_condition(int n) {
  for (; n < 3; n++) NOPS(270000);
  return n;
}

#define SWITCH(name, filler)                       \
  __attribute__((noinline)) void name(int n) {     \
    switch (n) {                                   \
      case 0: puts("zero"); filler; break;         \
      case 1: sink = 11; filler; break;            \
      case 2: putchar('2'); filler; break;         \
      case 3: sink += 3; break;                    \
      case 4: sink ^= 44; break;                   \
      case 5: sink *= 5; break;                    \
    }                                              \
    printf("%d\n", sink);                          \
  }

// CHECK-LABEL: bytes:
// CHECK: ldrb w17, [x16, x{{[0-9]+}}]
SWITCH(bytes, )
// CHECK-LABEL: halfwords:
// CHECK: ldrh w17, [x16, x{{[0-9]+}}, lsl #1]
SWITCH(halfwords, STORES_100 STORES_100 STORES_100)
// CHECK-LABEL: words:
// CHECK: ldrsw x17, [x16, x{{[0-9]+}}, lsl #2]
SWITCH(words, NOPS(10))

int main(void) {
  for (int n = 0; n < 7; n++) {
    far_bit(n);
    printf("%d\n", far_condition(n));
    bytes(n);
    halfwords(n);
    words(n);
  }
}
