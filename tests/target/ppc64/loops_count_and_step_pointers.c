// DEFINE: %{plain} = --clang=-fno-vectorize --clang=-fno-unroll-loops
// RUN: %compare %s --target=ppc64le %{plain}
// RUN: %compare %s --target=ppc64
// RUN: clang --target=powerpc64le-linux-gnu -O2 -fno-vectorize -fno-unroll-loops -c -emit-llvm %s -o - | \
// RUN:   lathe -O2 | FileCheck %s

#include <stdio.h>

#define OUTLINE __attribute__((noinline))
#define TEN(x) x x x x x x x x x x

// CHECK-LABEL: scale:
// CHECK-DAG: mtctr
// CHECK-DAG: lfs
// CHECK: .LBB{{.*}}:
// CHECK-NEXT: lfdu {{[0-9]+}}, 8(
// CHECK-NEXT: fmul
// CHECK-NEXT: stfdu {{[0-9]+}}, 8(
// CHECK-NEXT: bdnz
OUTLINE void scale(double* to, const double* from, long count) {
  for (long i = 0; i < count; ++i) to[i] = from[i] * 1.5;
}

// CHECK-LABEL: column:
// CHECK: ldux
// CHECK-NEXT: add
// CHECK-NEXT: bdnz
OUTLINE long column(const long* matrix, long rows, long width) {
  long total = 0;
  for (long row = 0; row < rows; ++row) total += matrix[row * width];
  return total;
}

// CHECK-LABEL: range:
// CHECK: lwaux
// CHECK: bdnz
OUTLINE long range(const int* begin, const int* end) {
  long total = 0;
  for (const int* at = begin; at != end; ++at) total = total * 3 + *at;
  return total;
}

// CHECK-LABEL: backward:
// CHECK: lhzu {{[0-9]+}}, -2(
// CHECK: bdnz
OUTLINE unsigned backward(const unsigned short* items, long count) {
  unsigned hash = 0;
  for (long i = count; i > 0; --i) hash = hash * 31 + items[i] * items[i - 1];
  return hash;
}

// CHECK-LABEL: in_strides:
// CHECK: bdnz
OUTLINE unsigned in_strides(int from, int to) {
  unsigned hash = 0;
  for (int i = from; i < to; i += 4) hash = hash * 33 ^ i;
  return hash;
}

// A call, and a jump through a table, need the count register themselves.
// CHECK-LABEL: with_call:
// CHECK-NOT: bdnz
OUTLINE void with_call(int (*put)(int), long count) {
  for (long i = 0; i < count; ++i) put('a' + i);
}

// CHECK-LABEL: with_table:
// CHECK-NOT: bdnz
// CHECK: bctr
// CHECK-NOT: bdnz
OUTLINE unsigned with_table(const unsigned short* codes, long count) {
  unsigned total = 1;
  for (long i = 0; i < count; ++i) {
    switch (codes[i] % 8) {
      case 0: total += 3; break;
      case 1: total *= 5; break;
      case 2: total ^= 0x55; break;
      case 3: total /= codes[0] | 1; break;
      case 4: total = ~total; break;
      case 5: total <<= 2; break;
      case 6: total -= i; break;
    }
  }
  return total;
}

// The body is longer than a conditional branch reaches.
// CHECK-LABEL: far:
// CHECK: bdz .+8
// CHECK-NEXT: b
OUTLINE unsigned far(long count) {
  volatile unsigned total = 1;
  for (long i = 0; i < count; ++i) {
    TEN(TEN(TEN(total += 3; total ^= 5; total *= 7;)))
  }
  return total;
}

int main(void) {
  double numbers[20], scaled[20] = {0};
  long longs[20];
  int ints[20];
  unsigned short shorts[20];
  for (int i = 0; i < 20; ++i) numbers[i] = longs[i] = ints[i] = shorts[i] = i * i * 37 % 101, ints[i] -= 50;
  for (volatile int count = 0; count < 7; ++count) {
    scale(scaled, numbers, count);
    with_call(putchar, count);
    printf("%g %g %ld %ld %u %u %u %u\n", scaled[count / 2], scaled[count], column(longs, count, 3),
           range(ints, ints + count), backward(shorts, count), in_strides(-5, count * 3 - 7), with_table(shorts, count * 3),
           far(count));
  }
}
