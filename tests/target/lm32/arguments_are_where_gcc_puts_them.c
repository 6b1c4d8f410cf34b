// Assembly stands on the other side of each call. The expected output is that of lm32-elf-gcc -O0's code.
// RUN: %run %s | FileCheck %s --match-full-lines
#include <stdarg.h>
#include <stdio.h>

// `record` stores its first sixteen words of arguments: r1 to r8, and then the stack from sp+4. `replay` calls a
// function with the words 1 to 16 in those places, and stores r1 to r4 afterwards.
unsigned words[16];
void record(), replay(void*);
asm(".text\n"
    "record: mvhi r9, hi(words); ori r9, r9, lo(words)\n"
    "  .irp n, 1, 2, 3, 4, 5, 6, 7, 8\n"
    "  sw (r9+4*\\n-4), r\\n; lw r10, (sp+4*\\n); sw (r9+4*\\n+28), r10\n"
    "  .endr\n"
    "  ret\n"
    "replay: addi sp, sp, -36; sw (sp+36), ra; mv r9, r1\n"
    "  .irp n, 1, 2, 3, 4, 5, 6, 7, 8\n"
    "  mvi r\\n, \\n; mvi r10, \\n+8; sw (sp+4*\\n), r10\n"
    "  .endr\n"
    "  call r9; calli record\n"
    "  lw ra, (sp+36); addi sp, sp, 36; ret\n");

// Prints the words for which `used` has an x.
static void show(const char* title, const char* used) {
  printf("%s:", title);
  for (int i = 0; used[i]; ++i) used[i] == 'x' ? printf(" %x", words[i]) : printf(" -");
  putchar('\n');
}

static void (*volatile callee)() = record;
#define CALL(types, ...) ((void (*) types)callee)(__VA_ARGS__)
#define SEVEN int, int, int, int, int, int, int

struct Three { int a, b, c; };
struct Large { int words[20]; };

static void pass(void) {
  CALL((signed char, unsigned char, short, unsigned short, _Bool), -1, 255, -2, 65534, 1);
  show("narrow", "xxxxx");
  // CHECK: narrow: ffffffff ff fffffffe fffe 1
  CALL((int, long long, float, double), 1, 0x200000003, 1.0f, -2.5);
  show("wide", "xxxxxx");
  // CHECK-NEXT: wide: 1 2 3 3f800000 c0040000 0
  CALL((SEVEN, long long, int), 1, 2, 3, 4, 5, 6, 7, 0x800000009, 10);
  show("not split", "xxxxxxx-xxx");
  // CHECK-NEXT: not split: 1 2 3 4 5 6 7 - 8 9 a
  CALL((SEVEN, int, char, long long), 1, 2, 3, 4, 5, 6, 7, 8, 9, 0xa0000000b);
  show("stack", "xxxxxxxxxxx");
  // CHECK-NEXT: stack: 1 2 3 4 5 6 7 8 9 a b
  const struct Three three = {11, 12, 13};
  CALL((struct Three, struct Three, struct Three, int), three, three, three, 14);
  show("structs", "xxxxxx--xxxx");
  // CHECK-NEXT: structs: b c d b c d - - b c d e
  CALL((int, struct Large), 1, (struct Large){{2, 3, 4}});
  show("large", "x-------xxxx");
  // CHECK-NEXT: large: 1 - - - - - - - 2 3 4 0
  CALL((int, ...), 1, 2.0, 0x300000004, three, 5);
  show("variadic", "xxxxxxxxx");
  // CHECK-NEXT: variadic: 1 40000000 0 3 4 b c d 5
}

static void wide(int a, long long b, struct Three c, int d, long long e, int f) {
  printf("%x %llx %x %x %llx %x\n", a, b, c.c, d, e, f);
}

static void variadic(int first, int second, ...) {
  va_list list;
  va_start(list, second);
  const int word = va_arg(list, int);
  for (int i = 0; i < 4; ++i) printf("%llx ", va_arg(list, long long));
  printf("%x %x\n", word, va_arg(list, struct Three).c);
}

static volatile int minus_two = -2;
static signed char give_signed(void) { return minus_two; }
static unsigned short give_unsigned(void) { return minus_two; }
static long long give_wide(void) { return 0x100000002; }
static double give_double(void) { return 1.5; }
static _Complex double give_complex(void) { return 1.0 + 2.0i; }

static void receive(void) {
  replay(wide);
  // CHECK-NEXT: 1 200000003 6 7 90000000a b
  replay(variadic);
  // CHECK-NEXT: 400000005 600000007 800000009 a0000000b 3 e
  replay(give_signed), show("signed", "x");
  // CHECK-NEXT: signed: fffffffe
  replay(give_unsigned), show("unsigned", "x");
  // CHECK-NEXT: unsigned: fffe
  replay(give_wide), show("wide", "xx");
  // CHECK-NEXT: wide: 1 2
  replay(give_double), show("double", "xx");
  // CHECK-NEXT: double: 3ff80000 0
  replay(give_complex), show("complex", "xxxx");
  // CHECK-NEXT: complex: 3ff00000 0 40000000 0
}

int main(void) {
  pass();
  receive();
  return 0;
}
