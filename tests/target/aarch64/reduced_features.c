// Code for kernels and firmware touches no vector register and no x18, and makes no misaligned access.
//
// RUN: %compare %s --target=aarch64 --clang=-mgeneral-regs-only --clang=-ffixed-x18 --clang=-mstrict-align
// RUN: %compare %s --target=aarch64 -code-model=large -relocation-model=static
// RUN: clang --target=aarch64-linux-gnu -O2 -mgeneral-regs-only -ffixed-x18 -mstrict-align -c -emit-llvm %s -o - \
// RUN:   | lathe | FileCheck %s --implicit-check-not='{{ ([vqds][0-9]+|[xw]18)[.,]}}'

#include <stdarg.h>

int printf(const char*, ...);

struct __attribute__((packed)) Packed { char tag; int number; };
struct Block { long words[6]; } blocks[2] = {{{1, 2, 3, 4, 5, 6}}};

// CHECK-LABEL: misaligned:
// CHECK-COUNT-4: ldrb
__attribute__((noinline)) int misaligned(struct Packed* packed) { return packed->number; }

__attribute__((noinline)) long many(int count, ...) {
  va_list list;
  va_start(list, count);
  volatile long* words = blocks[0].words;
#define READ(n) const long a##n = words[n], b##n = words[n] + 1, c##n = words[n] + 2, d##n = words[n] + 3;
#define MIX(n) +(a##n ^ b##n) * (c##n ^ d##n)
  READ(0) READ(1) READ(2) READ(3) READ(4) READ(5)
  long sum = 0;
  while (count--) sum += __builtin_popcountl(va_arg(list, long)) + words[0];
  va_end(list);
  return sum MIX(0) MIX(1) MIX(2) MIX(3) MIX(4) MIX(5);
}

int main(int count, char** arguments) {
  blocks[count] = blocks[count - 1];
  struct Packed packed = {1, count << 20 | 5};
  printf("%d %ld %ld\n", misaligned(&packed), blocks[1].words[5], many(9, 1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L, -9L));
}
