// A call to sqrt becomes the instruction, and still sets errno for a negative number.
// RUN: %compare %s
// RUN: clang -O2 -S -emit-llvm %s -o %t.ll && lathe -O2 %t.ll -o - | FileCheck %s
// CHECK-LABEL: root:
// CHECK: sqrtsd

#include <errno.h>
#include <math.h>
#include <stdio.h>

__attribute__((noinline)) double root(double x) { return sqrt(x) + 1; }

volatile double values[] = {2, 0, -0.0, INFINITY, NAN, -1};

int main(void) {
  for (int i = 0; i < 6; ++i) {
    errno = 0;
    const double result = fabs(root(values[i]));
    printf("%a %d\n", result, errno);
  }
}
