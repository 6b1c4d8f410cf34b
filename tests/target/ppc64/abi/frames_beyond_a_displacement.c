// RUN: %compare %s --target=ppc64le
// RUN: %compare %s --target=ppc64 --clang=-fstack-protector-all
// Locals, arguments and spills, condition bits among them, lie more than 32 KiB from the stack pointer.

#include <stdio.h>

struct Large {
  char bytes[70003];
};

__attribute__((noinline)) long sum(int first, struct Large large, long last, double scale) {
  volatile char local[40001];
  local[40000] = first;
  __asm__ volatile("" : : : "cr1", "cr5", "cr6", "cr7");
  for (unsigned i = 0; i < sizeof large.bytes; ++i) last = last * 3 % 1000003 + large.bytes[i];
  return (last + local[40000]) * scale;
}

__attribute__((noinline)) void *caller(void) { return __builtin_return_address(0); }

int main(int count, char **arguments) {
  struct Large large;
  _Alignas(256) volatile long aligned = count;
  for (unsigned i = 0; i < sizeof large.bytes; ++i) large.bytes[i] = i * 7;
  const _Bool is_alone = count == 1 && arguments[0];
  for (int i = 0; i < 3; ++i) {
    const long total = sum(i, large, aligned, 1.5 * i);
    printf("%ld %d\n", is_alone ? total : i, (int)((unsigned long)&aligned % 256));
  }
  return caller() == 0;
}
