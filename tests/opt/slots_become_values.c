// RUN: clang -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: lathe opt -O3 -verify-machineinstrs %t.ll -o - | FileCheck %s --implicit-check-not=alloca
// RUN: %compare %s

#include <stdio.h>
#include <string.h>

#define APART __attribute__((noinline))

typedef float Floats __attribute__((vector_size(16)));
struct Mixed { char tag; short parts[3]; double weight; const char* name; };
struct Bits { unsigned low : 3, middle : 11, high : 18; };

// CHECK-LABEL: @copies(
APART double copies(int n, const char* name) {
  struct Mixed a = {0}, b, c;
  a.name = name;
  for (int i = 0; i < n; ++i) {
    b = a;
    b.parts[1] += i;
    b.weight += b.name[0];
    c = b;
    a = c;
  }
  return a.tag + a.parts[1] + a.weight;
}

// CHECK-LABEL: @punned(
APART unsigned punned(double x, unsigned char patch) {
  union { double whole; unsigned halves[2]; unsigned char bytes[8]; } u = {x};
  u.bytes[2] = patch;
  u.whole *= 2;
  return u.halves[0] ^ u.halves[1] >> 3 ^ u.bytes[7];
}

// CHECK-LABEL: @lanes(
APART float lanes(Floats v, float x) {
  union { Floats whole; float each[4]; unsigned long long pairs[2]; } u = {v};
  u.each[1] = x;
  u.whole *= v;
  u.pairs[1] = u.pairs[0];
  return u.each[3] - u.each[2];
}

// CHECK-LABEL: @partly_set(
APART unsigned partly_set(unsigned a, int both) {
  struct Bits bits;
  bits.middle = a;
  if (both) bits.high = a * 5;
  return bits.middle + (both ? bits.high : 1);
}

// CHECK-LABEL: @filled(
APART long filled(short s) {
  struct { long a; short b[4]; float c; } x;
  memset(&x, 0x3c, sizeof x);
  x.b[2] = s;
  memset(&x.b[2], 1, 1);
  return x.a + x.b[1] + x.b[2] + (long)(x.c * 1000);
}

static const int* larger(const int* a, const int* b) { return *a < *b ? b : a; }

// CHECK-LABEL: @through_a_choice(
APART int through_a_choice(int a, int b, int c) { return *larger(larger(&a, &b), &c); }

// CHECK-LABEL: @unrolled_array(
APART int unrolled_array(int seed) {
  int squares[5], sum = 0;
  for (int i = 0; i < 5; ++i) squares[i] = (seed + i) * (seed + i);
  for (int i = 4; i >= 0; --i) sum = sum * 3 + squares[i];
  return sum;
}

// CHECK-LABEL: @main(
int main(int count, char** words) {
  printf("%g %x %g\n", copies(count + 4, "x"), punned(count + 0.3, 77), lanes((Floats){1, 2, 3, count}, 5));
  printf("%u %u %lx\n", partly_set(count + 4000, 0), partly_set(count + 4000, count), filled(count + 0x1234));
  printf("%d %d %d\n", through_a_choice(count, 9, 4), through_a_choice(count, -2, 4), unrolled_array(count));
}
