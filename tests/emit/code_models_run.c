// RUN: %compare %s -code-model=medium
// RUN: %compare %s -code-model=large
// RUN: %compare %s -code-model=medium -relocation-model=static
// RUN: %compare %s -code-model=large -relocation-model=static

#include <stdio.h>

static char large[1 << 17];
const int large_constant[1 << 15] = {[100] = 7};
__attribute__((section(".ldata.mine"))) int named = 3;
int small = 2;

__attribute__((noinline)) static double pick(int i) {
  switch (i) {
    case 0: return large[i + 70000]++;
    case 1: return large_constant[i * 100] * 1.5;
    case 2: return named++;
    case 3: return small++;
    case 4: return puts("four");
    default: return 0.25;
  }
}

int main(void) {
  for (volatile int i = 0; i < 12; ++i) printf("%g\n", pick(i % 6));
}
