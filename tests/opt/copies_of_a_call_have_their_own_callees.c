// Threading copies the indirect call. What is then learnt of one callee must not be believed of the other.
// RUN: %compare %s

#include <stdio.h>

static int counter;
__attribute__((noinline)) static int only_computes(void) { return 3; }
__attribute__((noinline)) static int counts(void) { return ++counter; }
__attribute__((noinline)) static void first(void) { puts("first"); }
__attribute__((noinline)) static void second(void) { puts("second"); }
static void nothing(void) {}

__attribute__((noinline)) void choose(int which) {
  int (*callee)(void);
  int way;
  if (which) {
    first();
    callee = only_computes, way = 1;
  } else {
    second();
    callee = counts, way = 2;
  }
  nothing();
  callee();
  way == 1 ? second() : first();
}

int main(int count, char** words) {
  choose(count);
  choose(count - 1);
  printf("%d\n", counter);
}
