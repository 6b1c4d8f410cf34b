// The function runs on a stack of its own, of which only a few pages are ever touched.
// llc cuts such offsets to 32 bits, so it is no reference.
// DEFINE: %{level} =
// DEFINE: %{check} = clang %{level} -c -emit-llvm %s -o %t.bc && \
// DEFINE:   lathe %{level} -relocation-model=pic -filetype=obj -verify-machineinstrs %t.bc -o %t.o && \
// DEFINE:   %cc %t.o -o %t && %t | FileCheck %s
// REDEFINE: %{level} = -O0
// RUN: %{check}
// REDEFINE: %{level} = -O2
// RUN: %{check}
// CHECK: 1 2 3 4 5 6 7
#include <stdio.h>
#include <sys/mman.h>
#include <ucontext.h>

__attribute__((noinline)) void huge(long a, long b, long c, long d, long e, long f, long index) {
  volatile char first[3L << 30], small[8], second[2L << 30];
  first[0] = a, first[sizeof first - 1] = b, first[index] = c;
  second[0] = d, second[sizeof second - 1] = e, small[index] = f;
  printf("%d %d %d ", first[0], first[sizeof first - 1], first[index]);
  printf("%d %d %d %ld\n", second[0], second[sizeof second - 1], small[index], index);
}

static void start(void) { huge(1, 2, 3, 4, 5, 6, 7); }

int main(void) {
  const size_t size = 6L << 30;
  void* stack = mmap(0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (stack == MAP_FAILED) __builtin_abort();
  ucontext_t outer, inner;
  getcontext(&inner);
  inner.uc_stack = (stack_t){.ss_sp = stack, .ss_size = size};
  inner.uc_link = &outer;
  makecontext(&inner, start, 0);
  return swapcontext(&outer, &inner);
}
