// Prints a digest of what each function from random_expressions.py gives for every pair of inputs.
#include <stdio.h>

extern unsigned long long inputs[];
extern void (*functions[])(const void*, const void*, void*);
extern int function_count, input_count;

int main(void) {
  for (int f = 0; f < function_count; ++f) {
    unsigned long long digest = 0, out[4] = {0};
    for (int x = 0; x < input_count; ++x) {
      for (int y = 0; y < input_count; ++y) {
        functions[f](&inputs[x], &inputs[y], out);
        for (int lane = 0; lane < 4; ++lane) digest = (digest ^ digest >> 29 ^ out[lane]) * 0x9e3779b97f4a7c15;
      }
    }
    printf("f%d %llx\n", f, digest);
  }
}
