// RUN: %compare %s --clang=-fstack-protector-strong
// RUN: %compare %s --clang=-fstack-protector-all
#include <setjmp.h>
#include <stdio.h>

static jmp_buf caught;
static volatile int length;

void __stack_chk_fail(void) { longjmp(caught, 1); }

__attribute__((noinline)) static void fill(volatile char* bytes) {
  for (int i = 0; i < length; ++i) bytes[i] = 0x5a;
}

// The overflow reaches the guard, and misses the scalar.
__attribute__((noinline)) static int copy(void) {
  volatile long before = 1;
  char buffer[40];
  volatile long after = 2;
  fill(buffer);
  printf("%ld %ld\n", before, after);
  return 0;
}

int main(void) {
  length = 40;
  copy();
  if (setjmp(caught)) return 7;
  length = 40 + 2 * sizeof(long);
  return copy();
}
