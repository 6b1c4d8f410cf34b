// RUN: clang -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: lathe opt -O3 -verify-machineinstrs %t.ll -o - | FileCheck %s
// RUN: %compare %s

#include <stdio.h>
#include <string.h>

#define APART __attribute__((noinline))

struct Row { int length; float* cells; };
struct Big { long words[12]; };

// The length and the pointer are loaded once, since a float is neither; the counter is wide; the test is at the end.
// CHECK-LABEL: @scale(
// CHECK: load i32
// CHECK: load ptr
// CHECK: phi i64
// CHECK-NOT: sext
// CHECK-NOT: load ptr
// CHECK: store float
// CHECK-NOT: load i32
// CHECK: br i1
APART void scale(struct Row* row, float by) {
  for (int i = 0; i < row->length; ++i) row->cells[i] *= by;
}

// A char may be any of them.
// CHECK-LABEL: @scribble(
// CHECK: store i8
// CHECK: load i32
APART void scribble(struct Row* row, char* bytes) {
  for (int i = 0; i < row->length; ++i) bytes[i] = 0;
}

// CHECK-LABEL: @accumulate(
// CHECK: fadd
// CHECK-NOT: store
// CHECK: br i1
// CHECK: store double
APART void accumulate(double* total, const int* from, int n) {
  for (int i = 0; i < n; ++i) *total += from[i];
}

// Neither the load nor the store may happen unless a trip reaches it.
APART int guarded(const int* maybe_null, long* maybe_constant, int n) {
  int sum = 0;
  for (int i = 0; i < n; ++i) {
    if (i > 100) sum += *maybe_null;
    if (i > 200) *maybe_constant = i;
  }
  return sum;
}

// CHECK-LABEL: @short_loop(
// CHECK-NOT: phi
// CHECK-COUNT-3: load i32
APART int short_loop(const int* p) {
  int sum = 0;
  for (const int* q = p; q != p + 3; ++q) sum = sum * 7 + *q;
  return sum;
}

// CHECK-LABEL: @leaves_early(
APART int leaves_early(const int* p, int wanted) {
  int i = 0, before = -1;
  while (i < 4 && p[i] != wanted) before = p[i++];
  return i * 100 + before;
}

APART int swaps(int n) {
  int a = 1, b = 2;
  while (n--) { int t = a; a = b; b = t + n; }
  return a * 1000 + b;
}

// CHECK-LABEL: @copy_of_a_copy(
// CHECK-NOT: alloca
// CHECK: ret void
APART void copy_of_a_copy(struct Big* to, const struct Big* from) {
  struct Big temporary = *from;
  *to = temporary;
}

APART void exchange(struct Big* a, struct Big* b) {
  struct Big temporary = *a;
  *a = *b;
  *b = temporary;
}

int main(int count, char** words) {
  static const long fixed = 1;
  float cells[] = {1, 2, 3};
  int numbers[] = {5, 6, 7, 8};
  struct Row row = {count + 2, cells};
  struct Big big[2] = {{{1, 2}}, {{3, 4}}};
  double total = 0.5;
  scale(&row, 3);
  scribble(&row, (char*)&row.length);
  accumulate(&total, numbers, count + 2);
  accumulate(NULL, numbers, count - 1);
  exchange(big, big + count);
  copy_of_a_copy((struct Big*)&big[0].words[count], big);
  printf("%g %d %g %d\n", cells[2], row.length, total, guarded(NULL, (long*)&fixed, count + 5));
  printf("%d %d %d %d\n", short_loop(numbers), leaves_early(numbers, 7), leaves_early(numbers, 9), swaps(count + 4));
  printf("%ld %ld %ld\n", big[0].words[1], big[0].words[2], big[1].words[0]);
}
