// RUN: %compare %s
// RUN: clang -O1 -S -emit-llvm %s -o - | lathe -O2 | FileCheck %s

#include <stdio.h>

struct triple {
  long a, b, c;
};

// CHECK-LABEL: sum_column:
// CHECK: .p2align
// CHECK-NOT: imul
// CHECK: ret
__attribute__((noinline)) long sum_column(const long* matrix, long rows, long stride, long column) {
  long sum = 0;
  for (long i = 0; i < rows; ++i) sum += matrix[i * stride + column];
  return sum;
}

__attribute__((noinline)) void shift_back(struct triple* items, long first, long last) {
  for (long i = last; i > first; i -= 2) {
    items[i].a += items[i - 1].c;
    if (items[i].a & 1) items[last - i].b = i;
  }
}

int main(void) {
  static struct triple items[40];
  for (long i = 0; i < 40; ++i) items[i] = (struct triple){i, i * i, 7 - i};
  shift_back(items, 3, 39);
  for (long column = 0; column < 3; ++column) printf("%ld\n", sum_column(&items[0].a, 40, 3, column));
}
