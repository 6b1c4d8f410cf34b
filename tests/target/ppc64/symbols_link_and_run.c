// RUN: %compare %s --target=ppc64
// RUN: %compare %s --target=ppc64le
// RUN: %compare %s --target=ppc64 -function-sections -data-sections --link=-Wl,--gc-sections --clang=-g
// RUN: %compare %s --target=ppc64le -function-sections -data-sections --link=-Wl,--gc-sections --clang=-g
// Each way to name a function must reach it with the right TOC: through a descriptor, or at either entry point.

#include <stdio.h>
#include <stdlib.h>

int counter = 3;
_Thread_local short per_thread[2] = {0x1234, 0x5678};
struct __attribute__((packed)) {
  char tag;
  int* where;
  __int128 wide;
} record = {1, &counter, (__int128)0x0102030405060708 << 40};

__attribute__((noinline)) int bump(int by) { return counter += by; }
int bump_alias(int) __attribute__((alias("bump")));
int bump_weakly(int) __attribute__((weak, alias("bump")));
__attribute__((noinline)) int odd(int by) __asm__("an odd-name");
int odd(int by) { return counter *= by; }
void absent(void) __attribute__((weak));
int never_called(void) { return counter; }

static int twice(int number) { return 2 * number + counter; }
static void* choose(void) { return twice; }
int chosen(int) __attribute__((ifunc("choose")));

static int ascending(const void* a, const void* b) { return bump(1), *(const int*)a - *(const int*)b; }
int (*const volatile functions[])(int) = {bump, bump_alias, odd, abs};

__attribute__((constructor)) static void start(void) { bump(10); }

__attribute__((noinline)) int pick(int which) {
  static void* const labels[] = {&&even, &&uneven};
  switch (which) {
    case 0: return bump(1);
    case 1: return odd(2);
    case 2: return bump_alias(3) + 1;
    case 3: return bump_weakly(4) + 2;
    case 4: return chosen(5) + 3;
    case 5: return per_thread[1]++;
  }
  goto* labels[which & 1];
even:
  return -1;
uneven:
  return -2;
}

int main(void) {
  for (int i = 0; i < 8; ++i) printf("%d\n", pick(i));
  for (int i = 0; i < 4; ++i) printf("%d\n", functions[i](-i));
  int numbers[] = {3, 1, 2};
  qsort(numbers, 3, sizeof(int), ascending);
  printf("%d %d %d %llx\n", numbers[0], *record.where, absent == 0, (long long)(record.wide >> 48));
}
