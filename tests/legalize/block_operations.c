// Copies, fills and comparisons of each small size touch exactly their bytes, at any offset and overlap.
// RUN: %compare %s

#include <stdio.h>
#include <string.h>

static unsigned char bytes[400], other[400];

static void reset(void) {
  for (int i = 0; i < 400; ++i) bytes[i] = i * 7 + 1, other[i] = i * 13 + 5;
}

static void show(const char* what, int size) {
  unsigned hash = 0;
  for (int i = 0; i < 400; ++i) hash = hash * 31 + bytes[i];
  printf("%s %d: %x\n", what, size, hash);
  reset();
}

#define DEFINE(n)                                                                                      \
  __attribute__((noinline)) int order##n(const void* a, const void* b) { return memcmp(a, b, n); }     \
  __attribute__((noinline)) int same##n(const void* a, const void* b) { return memcmp(a, b, n) == 0; } \
  __attribute__((noinline)) void try##n(unsigned char* to, int byte) {                                 \
    memcpy(to, other + 1, n), show("memcpy", n);                                                       \
    __builtin_memcpy_inline(to, other, n), show("inline memcpy", n);                                   \
    memmove(to + 3, to, n), show("memmove up", n);                                                     \
    memmove(to, to + 5, n), show("memmove down", n);                                                   \
    memset(to, 0, n), show("zero", n);                                                                 \
    memset(to, 0xa5, n), show("constant", n);                                                          \
    memset(to, byte, n), show("variable", n);                                                          \
    __builtin_memset_inline(to, byte, n), show("inline memset", n);                                    \
    for (int changed = 0; changed <= n; ++changed) {                                                   \
      memcpy(other, to, n + 2);                                                                        \
      other[changed] += 100, other[changed + 1] -= 100;                                                \
      const int order = order##n(to, other);                                                           \
      printf("%d%d ", (order > 0) - (order < 0), same##n(to, other));                                  \
    }                                                                                                  \
  }
#define CALL(n) try##n(bytes + 9, 0x1c3 + n);
// clang-format off
#define SIZES(X) \
  X(0) X(1) X(2) X(3) X(4) X(5) X(7) X(8) X(9) X(11) X(15) X(16) X(17) X(23) X(25) X(31) X(32) X(33) X(63) X(64) \
  X(100) X(127) X(128) X(129) X(300)
// clang-format on

SIZES(DEFINE)

int main(void) {
  reset();
  SIZES(CALL)
}
