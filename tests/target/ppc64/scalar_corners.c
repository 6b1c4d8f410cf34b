// RUN: %compare %s --target=ppc64
// RUN: %compare %s --target=ppc64le --clang=-mno-power8-vector
// Conversions that must round once, constants and masks of every shape, and displacements at the edge of a field.
// With POWER8's vectors llc converts with xscvsxdsp, whose result under qemu is rounded twice.

#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define OUTLINE __attribute__((noinline))

static uint64_t sum;
OUTLINE static void mix(uint64_t bits) { sum = (sum << 7 | sum >> 57) * 31 + bits; }
OUTLINE static void mix_float(double number) {
  uint64_t bits;
  memcpy(&bits, &number, sizeof bits);
  mix(bits);
}

OUTLINE static void convert(uint64_t x) {
  mix_float((float)(int64_t)x), mix_float((float)x), mix_float((double)x), mix_float((double)(int64_t)x);
  mix_float((float)(uint32_t)x), mix_float((float)(int32_t)x), mix_float((int8_t)x);
  mix((uint64_t)(double)(x & ~0xfffULL)), mix((uint32_t)(double)(uint32_t)x), mix((int32_t)(double)(int32_t)x);
}

#define MASK(m)                                                                                      \
  mix(m), mix(x& m), mix(x << 9 & m), mix(x >> 35 & m), mix((x & m) | (y << 4 & ~m)), mix(!(x & m)), \
      mix((int32_t)(x & m)), mix((uint32_t)x >> 5 & m), mix((uint32_t)(x ^ m)), mix(x + m)
OUTLINE static void mask(uint64_t x, uint64_t y) {
  MASK(0x8000ULL), MASK(0xffff0000ULL), MASK(0x7fff8000ULL), MASK(0xf000000fULL), MASK(0x0000ffffff000000ULL);
  MASK(0xff000000000000ffULL), MASK(0x5555555555555555ULL), MASK(0x123456789abcdef0ULL), MASK(0xfffffffffffffff0ULL);
  MASK(0x8000000000000000ULL), MASK(0x7fffffffffffffffULL), MASK(0x00000001ffff8001ULL), MASK(0xa5a50000ULL);
}

#define OVERFLOW(T)                                      \
  {                                                      \
    T r;                                                 \
    mix(__builtin_add_overflow((T)x, (T)y, &r)), mix(r); \
    mix(__builtin_sub_overflow((T)x, (T)y, &r)), mix(r); \
    mix(__builtin_mul_overflow((T)x, (T)y, &r)), mix(r); \
  }
OUTLINE static void overflow(uint64_t x, uint64_t y) {
  OVERFLOW(int8_t) OVERFLOW(uint16_t) OVERFLOW(int32_t) OVERFLOW(uint32_t) OVERFLOW(int64_t) OVERFLOW(uint64_t)
}

struct __attribute__((packed)) Far {
  char first;
  uint64_t odd;
  int32_t signed_odd;
  char gap[32755];
  uint64_t beyond;
} far;

OUTLINE static void access(volatile struct Far* p, uint64_t x) {
  p->odd = __builtin_bswap64(x), p->signed_odd = __builtin_bswap32(x), p->beyond = __builtin_bswap16(x);
  mix(p->odd), mix(p->signed_odd), mix(p->beyond);
  mix(__builtin_bswap64(far.odd)), mix(__builtin_bswap32(far.signed_odd)), mix(far.beyond);
  mix(__builtin_popcount(x)), mix(__builtin_ctz(x | 1U << 31)), mix(__builtin_clzll(x | 1));
}

volatile uint64_t inputs[] = {0,
                              1,
                              -1,
                              0x80,
                              0x80000000,
                              0x7fffffff,
                              1ULL << 63,
                              0x4000004000000001,
                              0x8000008000000001,
                              0xbfffffbfffffffff,
                              0x20000020000001,
                              0xfedcba9876543210};

int main(void) {
  const int count = sizeof inputs / sizeof *inputs;
  for (int i = 0; i < count; ++i) {
    convert(inputs[i]), access(&far, inputs[i]);
    for (int j = 0; j < count; ++j) mask(inputs[i], inputs[j]), overflow(inputs[i], inputs[j]);
    printf("%016llx\n", (unsigned long long)sum);
  }
}
