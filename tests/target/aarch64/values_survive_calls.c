// A callee keeps only the low half of v8 to v15, so doubles may wait there and whole vectors may not. Homogeneous
// aggregates, long doubles and halves go where the procedure call standard says.
//
// RUN: %compare %s --target=aarch64

#include <stdarg.h>
#include <stdio.h>

typedef long Vector __attribute__((vector_size(16)));
struct Floats { float x, y, z; };
struct Aligned { _Alignas(16) double x; double y; };

__attribute__((noinline)) static void spoil_upper_halves(void) {
#define SPOIL(n) "mov v" #n ".d[1], xzr\n"
  __asm__ volatile(SPOIL(8) SPOIL(9) SPOIL(10) SPOIL(11) SPOIL(12) SPOIL(13) SPOIL(14) SPOIL(15));
}

__attribute__((noinline)) Vector keep(Vector a, Vector b, long double c, double d, int rounds) {
  for (int i = 0; i < rounds; i++) {
    spoil_upper_halves();
    a += b ^ (Vector){(long)d, (long)c};
    b -= a;
    d *= 1.5;
    c = -c / 3 + d;
  }
  return a * b;
}

__attribute__((noinline)) struct Floats spill(struct Floats a, struct Floats b, struct Floats c, _Float16 half,
                                              struct Aligned d, float e) {
  return (struct Floats){a.x + b.y + c.z, half * e, d.x - d.y};
}

__attribute__((noinline)) long double gather(int count, ...) {
  va_list list;
  va_start(list, count);
  long double sum = 0;
  while (count--) {
    sum += va_arg(list, struct Floats).y + va_arg(list, long double);
    sum += va_arg(list, __int128) >> 60;
  }
  va_end(list);
  return sum;
}

int main(int count, char** arguments) {
  const Vector kept = keep((Vector){count, 2}, (Vector){3, 4}, 100, 7, 5 * count);
  const struct Floats f = {1, 2, count};
  const struct Floats g = spill(f, f, f, 0.5, (struct Aligned){9, 4}, 6);
  const __int128 wide = (__int128)5 << 64;
  printf("%ld %ld %g %g %g\n", kept[0], kept[1], g.x, g.y, g.z);
  printf("%Lg\n", gather(4, f, 1.5L, wide, g, 2.5L, wide, f, 3.5L, -wide, g, 4.5L, wide));
}
