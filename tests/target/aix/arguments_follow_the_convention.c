// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: clang --target=powerpc64-ibm-aix -O1 -c -emit-llvm %s -o callers.bc -DCALLERS
// RUN: clang --target=powerpc64-ibm-aix -O1 -c -emit-llvm %s -o callees.bc
// RUN: llc -filetype=obj callers.bc -o llc_callers.o && llc -filetype=obj callees.bc -o llc_callees.o
// RUN: lathe -verify-machineinstrs callers.bc -o callers.s && lathe -verify-machineinstrs callees.bc -o callees.s
// RUN: %root/dev run-on aix callers.s llc_callees.o | FileCheck %s
// RUN: %root/dev run-on aix llc_callers.o callees.s | FileCheck %s
// What clang makes of structs, vectors and variadic arguments passes between Lathe's code and llc's.

#include <stdarg.h>

int printf(const char*, ...);
typedef int Vector __attribute__((vector_size(16)));
typedef struct { char bytes[3]; } Three;
typedef struct { char bytes[29]; } Odd;
typedef struct { Vector vector; } Aligned;

void structs(int, Three, Aligned, Odd, Three);
void floats(double, double, double, double, double, double, double, double, float, double, double, double, double,
            float, int);
void variadic(int, Vector, ...);

#ifdef CALLERS
int main(void) {
  // CHECK: 1 ab 4 straddles registers and more cd
  structs(1, (Three){"ab"}, (Aligned){{1, 2, 3, 4}}, (Odd){"straddles registers and more"}, (Three){"cd"});
  // CHECK-NEXT: 1 9.5 13 14.5 15
  floats(1, 2, 3, 4, 5, 6, 7, 8, 9.5f, 10, 11, 12, 13, 14.5f, 15);
  // CHECK-NEXT: 1 5 2.5 8 ef -3 9.5
  variadic(1, (Vector){5}, 2.5, (Vector){0, 8}, (Three){"ef"}, -3, 9.5);
}
#else
void structs(int a, Three b, Aligned c, Odd d, Three e) {
  printf("%d %s %d %s %s\n", a, b.bytes, c.vector[3], d.bytes, e.bytes);
}

void floats(double a, double b, double c, double d, double e, double f, double g, double h, float i, double j, double k,
            double l, double m, float n, int o) {
  printf("%g %g %g %g %d\n", a, i, m, n, o);
}

void variadic(int a, Vector b, ...) {
  va_list rest;
  va_start(rest, b);
  const double c = va_arg(rest, double);
  const Vector d = va_arg(rest, Vector);
  const Three e = va_arg(rest, Three);
  const int f = va_arg(rest, int);
  printf("%d %d %g %d %s %d %g\n", a, b[0], c, d[1], e.bytes, f, va_arg(rest, double));
}
#endif
