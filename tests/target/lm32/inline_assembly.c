// An object with instructions in a template comes from the system's assembler.
// RUN: %run %s | FileCheck %s --match-full-lines
#include <stdio.h>

static volatile int seven = 7;
static int cell = 40;

asm(".text; twice: add r1, r1, r1; ret");
int twice(int);

static int write(const char* text, int size) {
  register int number asm("r8") = 5, result asm("r1") = 1, length asm("r3") = size;
  register const char* start asm("r2") = text;
  asm volatile("scall" : "+r"(result), "+r"(start), "+r"(length) : "r"(number) : "memory");
  return result;
}

static int is_zero(int x) {
  asm goto("be %0, r0, %l1" : : "r"(x) : : zero);
  return 0;
zero:
  return 1;
}

// Clang knows r13 to r15 as ARM's sp, lr and pc.
__attribute__((noinline)) static void clobber(void) {
  asm volatile("mvi r11, 0; mvi r12, 0; mvi r13, 0; mvi r14, 0; mvi r15, 0" : : : "r11", "r12", "r13", "r14", "r15");
}

__attribute__((naked, noinline)) static int naked(int x) { asm("addi r1, r1, 1; ret"); }

int main(void) {
  const int written = write("first\n", 6);
  // CHECK: first

  int sum, masked, negated, zero, loaded, address;
  asm("addi %0, %1, %2" : "=r"(sum) : "r"(seven), "K"(-32768));
  asm("ori %0, %1, %2" : "=r"(masked) : "r"(seven), "L"(0xff00));
  asm("mvi %0, %n1" : "=r"(negated) : "i"(5));
  asm("add %0, %z1, %z2" : "=r"(zero) : "rJ"(0), "rJ"(seven));
  printf("%d %d %x %d %d\n", written, sum, masked, negated, zero);
  // CHECK-NEXT: 6 -32761 ff07 -5 7

  int local = 1;
  asm("lw %0, %2; addi %0, %0, 2; sw %1, %0" : "=&r"(loaded), "=m"(local) : "m"(cell));
  asm("mvhi %0, hi(%1); ori %0, %0, lo(%1)" : "=r"(address) : "i"(&cell));
  printf("%d %d %d\n", loaded, local, address == (int)&cell);
  // CHECK-NEXT: 42 42 1

  const int a = seven, b = seven * 2, c = seven * 3, d = seven * 4, e = seven * 5;
  clobber();
  printf("%d %d %d %d %d %d %d %d %d\n", a, b, c, d, e, is_zero(seven), is_zero(seven - 7), twice(seven), naked(seven));
  // CHECK-NEXT: 7 14 21 28 35 0 1 14 8
}
