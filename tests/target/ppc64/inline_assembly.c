// Operands of each kind reach the template, and a branch reaches past a long statement.
// RUN: %compare %s --target=ppc64
// RUN: %compare %s --target=ppc64le

#include <stdio.h>

#define TEN(x) x x x x x x x x x x

typedef int words __attribute__((vector_size(16)));

static long write_directly(const char* text, long size) {
  register long r0 asm("r0") = 4;
  register long r3 asm("r3") = 1;
  register const char* r4 asm("r4") = text;
  register long r5 asm("r5") = size;
  asm volatile("sc"
               : "+r"(r0), "+r"(r3), "+r"(r4), "+r"(r5)
               :
               : "r6", "r7", "r8", "r9", "r10", "r11", "r12", "cr0", "ctr", "memory");
  return r3;
}

static int is_zero(long number) {
  asm goto("cmpdi 7, %0, 0\n\tbeq 7, %l1" : : "r"(number) : "cr7" : zero);
  return 0;
zero:
  return 1;
}

static int sign_of(long number) {
  asm goto("cmpdi %0, 0\n\tblt %l1\n\tbgt %l2" : : "r"(number) : "cr0" : negative, positive);
  return 0;
negative:
  return -1;
positive:
  return 1;
}

int main(int count, char** arguments) {
  const long written = write_directly("direct\n", 7);
  long sum, cell = 40;
  asm("add%I2 %0, %1, %2" : "=r"(sum) : "b"(cell), "rI"(-2));
  asm("add%I2 %0, %0, %2" : "=b"(sum) : "0"(sum), "rI"((long)count));
  asm("std%U0%X0 %1, %0" : "=m"(cell) : "r"(sum));

  unsigned word = 0x01020304, swapped;
  asm("lwbrx %0, %y1" : "=r"(swapped) : "Z"(word));
  int old, counter = 5;
  asm volatile("1: lwarx %0, 0, %2\n\taddic %0, %0, 1\n\tstwcx. %0, 0, %2\n\tbne- 1b"
               : "=&r"(old), "+m"(counter)
               : "r"(&counter)
               : "cc", "xer");

  double root = 2.25;
  asm("fsqrt %0, %0" : "+d"(root));
#ifdef __VSX__
  asm("xsadddp %x0, %x1, %x1" : "=wa"(root) : "wa"(root));
#endif
  words lanes = {1, 2, 3, count};
  asm("vadduwm %0, %0, %0" : "+v"(lanes));
  if (!arguments[0]) asm volatile(TEN(TEN(TEN(TEN("nop\n")))));

  printf("%ld %ld %x %d %d %g %d %d %d %d\n", written, cell, swapped, old, counter, root, lanes[0], lanes[3],
         is_zero(count), is_zero(count - 1));
  printf("%d %d %d\n", sign_of(count - 2), sign_of(count - 1), sign_of(count));
  return 0;
}
