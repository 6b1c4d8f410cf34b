// The simulator stops at a misaligned access, as the processor does.
// RUN: %run %s | FileCheck %s --match-full-lines
#include <stdio.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))

struct __attribute__((packed)) Packed {
  char first;
  short half;
  int word;
  long long wide;
  double number;
};

_Alignas(8) struct Packed packed = {1, -2, 0x03040506, 0x0708090a0b0c0d0e, 0.5};
_Alignas(8) char text[32] = "abcdefghijklmnopqrstuvwxyz";

NOINLINE void advance(struct Packed* p) { --p->half, p->word += 0x100, p->wide <<= 8, p->number *= 3; }
__attribute__((aligned(64))) NOINLINE void copy(char* to, const char* from) { memcpy(to, from, 7), memset(to + 7, '-', 4); }

typedef short Shorts __attribute__((vector_size(8), aligned(1)));
NOINLINE void add(Shorts* p) { *p += (Shorts){1, 2, 3, 4}; }

// Read-modify-write operations call __sync_val_compare_and_swap_N, which the system supplies.
signed char counter = -3;
int flag;

int main(void) {
  advance(&packed);
  printf("%d %x %llx %g %d\n", packed.half, packed.word, packed.wide, packed.number, ((char*)&packed)[3]);
  // CHECK: -3 3040606 8090a0b0c0d0e00 1.5 3
  copy(text + 1, text + 18);
  add((Shorts*)(text + 13));
  puts(text);
  // CHECK-NEXT: astuvwxy----mnppsrvtyvwxyz

  int expected = 1;
  const int old = __atomic_fetch_add(&counter, 5, __ATOMIC_SEQ_CST);
  const int missed = __atomic_compare_exchange_n(&flag, &expected, 2, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
  __atomic_store_n(&flag, 9, __ATOMIC_RELEASE);
  printf("%d %d %d %d %d\n", old, counter, missed, expected, __atomic_exchange_n(&flag, 0, __ATOMIC_ACQUIRE));
  // CHECK-NEXT: -3 2 0 0 9
}
