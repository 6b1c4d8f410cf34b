// RUN: %compare %s
// RUN: clang -O2 -Xclang -disable-llvm-passes -c -emit-llvm %s -o - | lathe opt -O3 | FileCheck %s

#include <stdio.h>

#define APART __attribute__((noinline))

// CHECK-LABEL: define {{.*}} @divisor(
// CHECK-NOT: call
APART unsigned divisor(unsigned a, unsigned b) { return b == 0 ? a : divisor(b, a % b); }

// CHECK-LABEL: define {{.*}} @factorial(
// CHECK-NOT: call
APART unsigned long factorial(unsigned n) { return n < 2 ? 1 : n * factorial(n - 1); }

// CHECK-LABEL: define {{.*}} @fibonacci(
// CHECK: call {{.*}} @fibonacci(
// CHECK-NOT: call
APART int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

// CHECK-LABEL: define {{.*}} @mixed(
APART unsigned mixed(unsigned n) {
  if (n == 0) return 5;
  if (n % 3 == 0) return mixed(n - 1) + n;
  return n % 3 == 1 ? mixed(n - 1) * 3 : mixed(n - 1);
}

// CHECK-LABEL: define {{.*}} @lends_its_frame(
// CHECK: = call {{.*}} @lends_its_frame(
APART int lends_its_frame(const int* outer, int n) {
  int own = n;
  return n == 0 ? *outer : lends_its_frame(&own, n - 1);
}

// CHECK-LABEL: define {{.*}} @passes_on(
// CHECK: tail call {{.*}} @divisor(
APART unsigned passes_on(unsigned a) { return divisor(a, 18); }

int main(int count, char** arguments) {
  printf("%u %lu %d %u %d\n", passes_on(count * 48), factorial(count + 14), fibonacci(count + 19), mixed(count + 20),
         lends_its_frame(&count, count + 3));
}
