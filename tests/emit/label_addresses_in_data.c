// RUN: %compare %s

#include <stdio.h>

__attribute__((noinline)) int by_address(int i) {
  static void* const labels[] = {&&a, &&b, &&c};
  goto* labels[i];
a: return puts("a");
b: return printf("b%d\n", i);
c: return putchar('c');
}

__attribute__((noinline)) int by_difference(int i) {
  static const int offsets[] = {&&a - &&a, &&b - &&a, &&c - &&a};
  goto*(&&a + offsets[i]);
a: return puts("A");
b: return printf("B%d\n", i);
c: return putchar('C');
}

int main(void) {
  for (volatile int i = 0; i < 3; ++i) by_address(i), by_difference(i);
}
