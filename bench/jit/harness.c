// harness LEVEL COUNT: prints the CPU time that a JIT takes for a function, in microseconds, and a sum of the results.

#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

int main(int count, char** arguments) {
  if (count != 3) return 2;
  const long functions = atol(arguments[2]), warm_up = 10;
  start_jit(arguments[1]);
  unsigned long sum = 0;
  double start = 0;
  for (long i = -warm_up; i < functions; ++i) {
    if (i == 0) start = microseconds();
    char name[32];
    snprintf(name, sizeof name, "f%ld", i + warm_up);
    sum = sum * 31 + compile(name, i + 1000)(i, i * 7);
  }
  printf("%f %lu\n", (microseconds() - start) / functions, sum);
  return 0;
}
