// The constraints and modifiers work, and the built-in assembler takes all of this without the system's.
//
// RUN: %compare %s --target=aarch64
// RUN: clang --target=aarch64-linux-gnu -O2 -c -emit-llvm %s -o %t.bc
// RUN: lathe -filetype=obj -stats %t.bc -o %t.o 2>&1 | not grep "cannot assemble"

#include <arm_neon.h>
#include <stdio.h>

__asm__(".text\n.globl tripled\n.type tripled, %function\n"
        "# A comment\n"
        "tripled: add x0, x0, x0, lsl #1 // Another\n ret\n");
long tripled(long);

static long write_out(const char* text, long size) {
  register long number __asm__("x8") = 64;
  register long first __asm__("x0") = 1;
  register const char* second __asm__("x1") = text;
  register long third __asm__("x2") = size;
  __asm__ volatile("svc 0" : "+r"(first) : "r"(number), "r"(second), "r"(third) : "memory");
  return first;
}

static int classify(int number) {
  __asm__ goto("cbz %w0, %l1\n tbnz %x0, #31, %l2" : : "r"(number) : : zero, negative);
  return 1;
zero:
  return 0;
negative:
  return -1;
}

int main(int count, char** arguments) {
  write_out("direct\n", 7);
  int sum, is_less;
  long cell = 40, status, old;
  __asm__("add %w0, %w1, %2\n eor %w0, %w0, %3" : "=&r"(sum) : "r"(count), "I"(100), "K"(0xff00));
  __asm__("CMP %w1, %w2" : "=@cclt"(is_less) : "r"(count), "rZ"(0));
  __asm__ volatile("1: ldxr %0, %2\n add %0, %0, #2\n stxr %w1, %0, %2\n cbnz %w1, 1b\n dmb ish"
                   : "=&r"(old), "=&r"(status), "+Q"(cell));
  printf("%d %d %ld %ld %ld\n", sum, is_less, old, cell, tripled(count));

  double root;
  float32x4_t lanes = {1, 2, 3, count};
  __asm__("fsqrt %d0, %d1" : "=w"(root) : "w"(count + 1.0));
  __asm__("fmla %0.4s, %1.4s, %1.s[2]" : "+w"(lanes) : "x"(lanes));
  __asm__ volatile("prfm pldl1keep, %a0\n mov x19, #-5\n mov v8.16b, %1.16b" : : "p"(arguments), "w"(lanes) : "x19", "v8");
  printf("%f %f %f\n", root, lanes[0], lanes[3]);
  printf("%d %d %d\n", classify(count), classify(count - 1), classify(-count));
}
