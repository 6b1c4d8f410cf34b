// RUN: %run %s | FileCheck %s --match-full-lines
// RUN: %run %s --level=O2 --clang=-fomit-frame-pointer --clang=-fstack-protector-strong | FileCheck %s --match-full-lines
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))

uintptr_t __stack_chk_guard = 0x12345678;
void __stack_chk_fail(void) { abort(); }

static volatile int seed = 3;

NOINLINE int ten(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j) {
  return a + b + c + d + e + f + g + h + 10 * i + 100 * j;
}

NOINLINE int misalignment(void* p, int alignment) {
  asm volatile("" : "+r"(p) : : "memory");
  return (uintptr_t)p % alignment;
}

// Stack arguments, spills and locals lie on both sides of an offset's 16 bits.
#define LARGE(size)                                                                                    \
  NOINLINE int large##size(int a, int b, int c, int d, int e, int f, int g, int h, int i, short j) {   \
    volatile char bytes[size];                                                                         \
    volatile short last = j;                                                                           \
    bytes[0] = a, bytes[size / 2] = b, bytes[size - 1] = c;                                            \
    misalignment((void*)bytes, 1);                                                                     \
    return ten(bytes[0], bytes[size / 2], bytes[size - 1], d, e, f, g, h, i, last);                    \
  }
LARGE(16200) LARGE(16400) LARGE(32700) LARGE(32800) LARGE(200000)

NOINLINE int dynamic(int size, int b, int c, int d, int e, int f, int g, int h, int on_stack) {
  _Alignas(65536) char fixed[8] = "fixed";
  char* first = __builtin_alloca(size);
  char* second = __builtin_alloca_with_align(size, 64 * 8);
  memset(first, 1, size), memset(second, 2, size);
  const int sum = ten(size, b, c, d, e, f, g, h, -1, -1);  // The last two must not land on the newest block.
  printf("%d %d %s %d %d %d ", misalignment(fixed, 65536), misalignment(second, 64), fixed, first[0], second[0],
         second[size - 1]);
  return sum + on_stack;
}

// Without its stack restore, this loop would need 1.5 GB.
NOINLINE int repeated(int size) {
  int total = 0;
  for (int i = 0; i < 1000; ++i) {
    volatile char block[size];
    block[0] = 1;
    total += block[0];
  }
  return total;
}

static jmp_buf library_buffer;
static void* builtin_buffer[5];

NOINLINE void dive(int depth, int is_builtin) {
  asm volatile("mvi r11, -1; mvi r12, -1" : : : "r11", "r12");
  volatile char block[seed];
  block[0] = 0;
  if (depth > 0) dive(depth - 1, is_builtin);
  if (seed && is_builtin) __builtin_longjmp(builtin_buffer, 1);
  if (seed) longjmp(library_buffer, 7);
}

NOINLINE int library(void) {
  const int a = seed * 2, b = seed * 3;
  if (setjmp(library_buffer)) return a * b;
  dive(3, 0);
  return 0;
}

NOINLINE int builtin(void) {
  volatile int block[seed];
  const int a = seed * 5;
  block[2] = 7;
  if (__builtin_setjmp(builtin_buffer)) return a * block[2];
  dive(3, 1);
  return 0;
}

NOINLINE int sees_own_return_address(void) {
  void** frame = __builtin_frame_address(0);
  const uint32_t* call = (uint32_t*)__builtin_return_address(0) - 1;
  return frame[1] == __builtin_return_address(0) && *call >> 26 == 0x3e;
}

// So many nested calls would overflow the stack, and the arguments in memory change places on each.
NOINLINE int rotate(int count, int b, int c, int d, int e, int f, int g, int h, int i, int j) {
  static int (*volatile self)(int, int, int, int, int, int, int, int, int, int) = rotate;
  volatile char weight[1000];
  weight[0] = 0;
  if (count == 0) return ten(0, b, c, d, e, f, g, h, i, j);
  if (count & 1) __attribute__((musttail)) return self(count - 1, b, c, d, e, f, g, h, j, i);
  __attribute__((musttail)) return rotate(count - 1, c, b, d, e, f, g, h, j, i);
}

int main(void) {
  const int kept = seed * 100;
#define TRY(size) printf("%d\n", large##size(1, 2, seed, 4, 5, 6, 7, 8, seed, -seed))
  TRY(16200), TRY(16400), TRY(32700), TRY(32800), TRY(200000);
  // CHECK-COUNT-5: -234
  printf("%d\n", dynamic(seed + 6, 1, 1, 1, 1, 1, 1, 1, 1000));
  // CHECK-NEXT: 0 0 fixed 1 2 2 906
  printf("%d\n", repeated(seed << 19));
  // CHECK-NEXT: 1000
  const int first = library(), second = builtin();
  printf("%d %d %d %d\n", first, second, kept, sees_own_return_address());
  // CHECK-NEXT: 54 105 300 1
  printf("%d\n", rotate(200001, 0, 0, 0, 0, 0, 0, 0, 1, 2));
  // CHECK-NEXT: 120
}
