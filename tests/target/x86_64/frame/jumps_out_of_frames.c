// RUN: %compare %s
#include <setjmp.h>
#include <stdio.h>

static jmp_buf library_buffer;
static void* builtin_buffer[5];
static volatile long seed = 3;

__attribute__((noinline)) static void dive(int depth, int is_builtin) {
#ifdef __powerpc__
  __asm__ volatile("li 14, -1; li 28, -1; li 29, -1" : : : "r14", "r28", "r29");
#elif defined __arm__
  __asm__ volatile("mvn r4, #0; mvn r5, #0; mvn r10, #0" : : : "r4", "r5", "r10");
#else
  __asm__ volatile("movq $-1, %%rbx; movq $-1, %%r12; movq $-1, %%r15" : : : "rbx", "r12", "r15");
#endif
  if (depth > 0) dive(depth - 1, is_builtin);
  if (seed && is_builtin) __builtin_longjmp(builtin_buffer, 1);
  if (seed) longjmp(library_buffer, 7);
}

// What the second return needs is dead on the path that jumps, so its slots must not be reused there.
__attribute__((noinline)) static long library(void) {
  const long a = seed * 2, b = seed * 3, c = seed * 5, d = seed * 7, e = seed * 11, f = seed * 13, g = seed * 17;
  if (setjmp(library_buffer)) return a ^ b * c ^ d * e ^ f * g;
  const long h = seed + 1, i = seed + 2, j = seed + 3, k = seed + 4, l = seed + 5, m = seed + 6, n = seed + 7;
  dive(3, 0);
  return h ^ i * j ^ k * l ^ m * n;
}

__attribute__((noinline)) static long builtin(void) {
  const long a = seed * 2, b = seed * 3;
  if (__builtin_setjmp(builtin_buffer)) return a * b;
  dive(3, 1);
  return 0;
}

__attribute__((noinline)) static int sees_own_return_address(void) {
#ifdef __arm__
  __asm__ volatile("" : : : "lr");  // Or else llc leaves it out of the frame.
#endif
  void** frame = __builtin_frame_address(0);
  return frame[1] == __builtin_return_address(0) && frame[0] == __builtin_frame_address(1);
}

int main(void) {
  const long kept = seed * 100;
  const long first = library(), second = builtin();
  printf("%ld %ld %ld %d\n", first, second, kept, sees_own_return_address());
}
