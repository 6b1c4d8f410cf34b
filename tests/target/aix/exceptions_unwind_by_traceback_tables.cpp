// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: clang++ --target=powerpc64-ibm-aix -O2 -c -emit-llvm %s -o frames.bc
// DEFINE: %{run} = %root/dev run-on aix frames.o unwinder.o %S/Inputs/registers.s | FileCheck %s
// DEFINE: %{unwinder} = clang --target=powerpc64-ibm-aix -ffreestanding -O1 -c %S/Inputs/unwinder.c
// Where llc's tables name the cell that holds a type's address, GNU ld puts the type itself.
// RUN: %{unwinder} -DFIND_TYPE=in_toc && llc -filetype=obj frames.bc -o frames.o && %{run}
// RUN: %{unwinder} -DFIND_TYPE=from_toc
// RUN: lathe -O0 -verify-machineinstrs -filetype=obj frames.bc -o frames.o && %{run}
// RUN: lathe -O2 -verify-machineinstrs -filetype=obj frames.bc -o frames.o && %{run}
// An unwinder that works for llc's code finds the names, handlers and saved registers of Lathe's.

extern "C" {
int printf(const char*, ...);
volatile long seed = 3;
#define FRAME __attribute__((noinline))

FRAME void thrower(int kind) {
  asm volatile("" ::: "r17", "f20");
  if (kind == 1) throw 11;
  if (kind == 2) throw 22L;
}

FRAME double busy(int kind, long size) {
  alignas(64) volatile char aligned[8] = {};
  volatile char* dynamic = static_cast<char*>(__builtin_alloca(size));
  const long a = seed * 100, b = seed * 101, c = seed * 102;
  const double x = seed * 100.5, y = seed * 101.5;
  dynamic[0] = aligned[1];
  thrower(kind);
  return (a ^ seed) + (b ^ seed) + (c ^ seed) + x * seed + y * seed;
}

struct Guard {
  ~Guard() { printf("cleanup %ld\n", value); }
  long value;
};

FRAME void middle(int kind) {
  const Guard guard{seed + 4};
  try {
    printf("%g\n", busy(kind, seed));
  } catch (int number) {
    printf("int %d\n", number);
  }
}
}

// CHECK:      in thrower
// CHECK-NEXT: in busy
// CHECK-NEXT: in middle
// CHECK-NEXT: int 11
// CHECK-NEXT: cleanup 7
// CHECK:      in middle
// CHECK-NEXT: cleanup 7
// CHECK-NEXT: in middle
// CHECK-NEXT: in main
// CHECK-NEXT: long 22 6 9 15 1.5 7.5
int main() {
  const long a = seed * 2, b = seed * 3, c = seed * 5;
  const double x = seed * 0.5, y = seed * 2.5;
  asm volatile("" ::"r"(a), "r"(b), "r"(c), "d"(x), "d"(y));
  try {
    middle(1);
    middle(2);
  } catch (long number) {
    printf("long %ld %ld %ld %ld %g %g\n", number, a, b, c, x, y);
  }
}
