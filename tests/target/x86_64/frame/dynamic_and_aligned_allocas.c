// RUN: %compare %s
// RUN: %compare %s --clang=-fstack-clash-protection
#include <stdint.h>
#include <stdio.h>
#include <string.h>

// Its stack arguments must not land on the caller's newest block.
__attribute__((noinline)) long nine(long a, long b, long c, long d, long e, long f, long g, long h, long i) {
  __asm__ volatile("" : "+m"(i));
  return a + b + c + d + e + f + g + h + i;
}

__attribute__((noinline)) int misalignment(void* p, int alignment) {
  __asm__ volatile("" : "+r"(p) : : "memory");
  return (uintptr_t)p % alignment;
}

__attribute__((noinline)) void mixed(int size, long b, long c, long d, long e, long f, long on_stack) {
  _Alignas(128) char fixed[100] = "fixed";
  char* first = __builtin_alloca(size);
  char* second = __builtin_alloca_with_align(size, 64 * 8);
  memset(first, 1, size), memset(second, 2, size);
  const long sum = nine(size, b, c, d, e, f, on_stack, -1, -1);
  printf("%d %d %d ", misalignment(fixed, 128), misalignment(first, sizeof(void*) * 2), misalignment(second, 64));
  printf("%s %d %d %d %ld\n", fixed, first[0], second[0], second[size - 1], sum + on_stack);
}

// Without its stack restore, this loop would need 4 GB.
__attribute__((noinline)) int repeated(int size) {
  int total = 0;
  for (int i = 0; i < 100000; ++i) {
    char array[size];
    total += misalignment(array, sizeof(void*) * 2);
  }
  return total;
}

int main(void) {
  for (int size = 1; size < 100000; size *= 7) mixed(size, 2, 3, 4, 5, 6, 7);
  return repeated(40000);
}
