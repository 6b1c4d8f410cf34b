// RUN: %compare %s --target=arm
// RUN: %compare %s --target=thumb

#include <stdint.h>
#include <stdio.h>

typedef int32_t Quad __attribute__((vector_size(16)));

__asm__(".text\n.globl seven\n.type seven, %function\nseven: movs r0, #7\nbx lr");
int seven(void);

static long process_id(void) {
  register long result __asm__("r0");
  __asm__ volatile("push {r7}\n\tmov r7, #20\n\tsvc #0\n\tpop {r7}" : "=r"(result) : : "memory");
  return result;
}

static int goes_to(int x) {
  __asm__ goto("cmp %0, #1\n\tbeq %l1\n\tbhi %l2" : : "r"(x) : "cc" : one, more);
  return 10;
one:
  return 11;
more:
  return 12;
}

int main(int count, char** arguments) {
  int x = count + 40, y;
  __asm__("add %0, %1, %2" : "=r"(y) : "r"(x), "I"(0xff00));
  __asm__("adds %0, %0, #%c1\n\tbic %0, %0, #%B2" : "+l"(y) : "i"(3), "K"(~16) : "cc");
  printf("%d %d %d\n", y, seven(), process_id() > 0);

  uint64_t wide = 0x1ffffffffULL * count, sum;
  __asm__("adds %Q0, %Q1, #1\n\tadc %R0, %R1, #0" : "=&r"(sum) : "r"(wide) : "cc", "r0");
  __asm__("ldrexd %0, %H0, %1" : "=&r"(wide) : "Q"(sum));
  printf("%llx\n", (unsigned long long)wide);

  int cell;
  __asm__("str %1, %0" : "=m"(cell) : "r"(x));
  __asm__("ldr %0, %1" : "=r"(y) : "m"(cell));
  printf("%d\n", y);

  float single = count * 9.0f;
  double precise = count * 2.25;
  __asm__("vsqrt.f32 %0, %0" : "+t"(single));
  __asm__("vsqrt.f64 %P0, %P1" : "=w"(precise) : "w"(precise) : "d8", "q5");
  __asm__("mov %0, %1" : "=r"(y) : "r"(single));
  printf("%g %g %x\n", single, precise, y);

  Quad lanes = {count, 2, 3, 4};
  __asm__("vadd.i32 %q0, %q0, %q0\n\tvswp %e0, %f0" : "+w"(lanes));
  printf("%d %d\n", lanes[0], lanes[2]);

  __asm__("" : "+r"(wide), "+r"(x));
  printf("%d %d %d %d\n", x, goes_to(count - 1), goes_to(count), goes_to(count + 1));
}
