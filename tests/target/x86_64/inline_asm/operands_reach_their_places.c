// RUN: %compare %s
// RUN: clang -O2 -c -emit-llvm %s -o %t.bc
// RUN: lathe -filetype=obj -relocation-model=pic -stats %t.bc -o %t.o 2>&1 | not grep "system's assembler"

#include <stdio.h>

typedef float floats __attribute__((vector_size(16)));

static long table[4] = {10, 20, 30, 40};
static volatile long seed = 7;
__attribute__((used)) static long triple(long x) { return 3 * x; }

static void fixed_registers_and_ties(long x) {
  long low, high, sum;
  __asm__("mulq %3" : "=a"(low), "=d"(high) : "0"(x << 60), "rm"(x * 100) : "cc");
  __asm__("movq %1, %0; addq %2, %0; addq %1, %0" : "=&r"(sum) : "r"(x), "r"(x));
  printf("%lx %lx %ld\n", low, high, sum);
  long a = x, b = x;
  __asm__("incq %0; shlq %b2, %1" : "+r"(a), "+r"(b) : "c"(x));
  printf("%ld %ld %ld\n", a, b, x);
}

static void memory(long x) {
  long local = x, old = 5;
  char from[8] = "strings", to[8];
  char *source = from, *destination = to;
  unsigned long count = sizeof from;
  __asm__("addq %1, %0" : "+m"(local) : "er"(1000L));
  __asm__ volatile("lock; xaddq %0, %1" : "+r"(old), "+m"(table[x & 3]));
  __asm__("addq %H1, %0" : "+r"(old) : "o"(table[0]));
  __asm__("addq %1, %0" : "+rm"(local) : "r"(x));
  __asm__("addq %1, %0" : "+r"(local) : "m"(x));
  __asm__ volatile("rep movsb" : "+S"(source), "+D"(destination), "+c"(count) : : "memory");
  printf("%ld %ld %ld %s %lu\n", local, old, table[3], to, count);
}

static void modifiers_and_constants(int x) {
  int y = x << 8 | 1;
  long z;
  __asm__("xchgb %h0, %b0; addw %1, %w0; leal %c1(%q0), %k0; addl $%n1, %0" : "+Q"(y) : "i"(3));
  __asm__("movq %c1(%%rip), %0" : "=r"(z) : "i"(&table[1]));
  __asm__("{addq %1, %0|add %0, %1}" : "+r,r"(z) : "I,r"(100L));
  printf("%x %ld\n", y, z);
}

static void flags(long x) {
  _Bool is_below;
  int is_zero;
  __asm__("cmpq %3, %2" : "=@ccb"(is_below), "=@ccz"(is_zero) : "r"(x), "r"(8L));
  printf("%d %d\n", is_below, is_zero);
}

static void other_banks(long x) {
  double d = x;
  floats v = {1, 4, 9, x};
  long double root, scaled;
  float bits = x;
  __asm__("sqrtpd %0, %0; cmpltsd %1, %%xmm7" : "+x"(d) : "x"(2.0) : "xmm7");
  __asm__("sqrtps %1, %0" : "=x"(v) : "xm"(v));
  __asm__("xorl $0x80000000, %0" : "+r"(bits));
  __asm__("fsqrt" : "=t"(root) : "0"((long double)x));
  for (int i = 0; i < 10; ++i) __asm__ volatile("fscale" : "=t"(scaled) : "0"(root), "u"(3.0L));
  __asm__("fyl2x" : "=t"(root) : "0"(8.0), "u"(scaled) : "st(1)");
  printf("%f %f %f %Lf %Lf\n", d, v[3], bits, scaled, root);
}

static void labels_and_clobbers(long x) {
  long a = x + 1, b = x * 3, c = x * 5, sum;
  __asm__ volatile("xorl %k0, %k0; movq %1, %%rcx\n"
                   "1: addq %%rcx, %0; decq %%rcx; jnz 1b; jmp .Lend%=; ud2\n"
                   ".Lend%=: /* a comment; */ xorl %%ebx, %%ebx; xorl %%r12d, %%r12d # another; ud2"
                   : "=&r"(sum) : "r"(x) : "rcx", "rbx", "r12", "cc");
  __asm__ volatile("subq $128, %%rsp; call triple; addq $128, %%rsp"
                   : "=a"(a), "+D"(sum) : : "rsi", "rdx", "rcx", "r8", "r9", "r10", "r11", "memory");
  printf("%ld %ld %ld\n", a, b, c);
}

static int go_to(int x) {
  int doubled;
  __asm__ goto("leal (%q1,%q1), %0; cmpl $1, %1; jb %l[zero]; je %l[one]" : "=&r"(doubled) : "r"(x) : "cc" : zero, one);
  __asm__ goto("cmpl $2, %0; je %l1" : : "r"(x) : "cc" : one);
  return doubled;
zero:
  return -1;
one:
  return 100 + doubled;
}

static void empty_templates(long x) {
  struct { char bytes[24]; } large = {"large"};
  __int128 wide = (__int128)x << 64 | 3;
  long double extended = x;
  double d = x;
  char small = x;
  void* stack;
  register long pinned __asm__("r10") = x;
  __asm__ volatile("" : "+m"(large), "+A"(wide), "+m"(extended), "+g"(d), "+q"(small), "+r"(pinned));
  __asm__ volatile("" : "=r"(stack) : "0"(&large), "X"(x), "X"(1.5), "g"(&table), "p"(&large) : "memory");
  printf("%s %ld %ld %Lf %f %d %ld\n", (char*)stack, (long)(wide >> 64), (long)wide, extended, d, small, pinned);
}

int main(void) {
  fixed_registers_and_ties(seed);
  memory(seed);
  modifiers_and_constants(seed);
  flags(seed);
  flags(seed + 1);
  other_banks(seed);
  labels_and_clobbers(seed);
  for (int i = 0; i < 4; ++i) printf("%d\n", go_to(i + seed - 7));
  empty_templates(seed);
}
