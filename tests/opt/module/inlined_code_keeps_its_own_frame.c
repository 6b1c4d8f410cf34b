// RUN: %compare %s
// RUN: clang -O2 -Xclang -disable-llvm-passes -c -emit-llvm %s -o - | lathe opt -O3 | FileCheck %s --implicit-check-not=@inlined
// CHECK: define {{.*}} @main(

#include <alloca.h>
#include <stdio.h>
#include <string.h>

#define FORCED __attribute__((always_inline)) static inline

struct Large {
  long words[9];
};

__attribute__((noinline)) long sum(const long* words, int count) {
  long total = 0;
  for (int i = 0; i < count; ++i) total += words[i];
  return total;
}

// Changes only its copy.
FORCED long inlined_by_value(struct Large large, struct Large* original) {
  large.words[2] = 1000;
  original->words[3] += 7;
  return sum(large.words, 9);
}

// Overflows the stack unless each call gives its room back.
FORCED long inlined_alloca(int count) {
  long* words = alloca(count * sizeof(long));
  words[0] = count;
  return sum(words, 1);
}

// Its tail call would lose the caller's array.
FORCED long inlined_tail(const long* words) { return sum(words, 3); }

__attribute__((noinline)) long owns_an_array(long x) {
  const long words[] = {x, x + 1, x + 2};
  return inlined_tail(words);
}

FORCED int inlined_variadic(int first, ...) { return first + 1; }

int main(int count, char** arguments) {
  struct Large large = {{1, 2, 3, 4, 5, 6, 7, 8, count}};
  const long copied = inlined_by_value(large, &large);
  printf("%ld %ld\n", copied, sum(large.words, 9));
  long total = 0;
  for (int i = 0; i < 10000; ++i) total += inlined_alloca(4096 + i);
  printf("%ld %ld %d\n", total, owns_an_array(count), inlined_variadic(count, 2.5, large));
}
