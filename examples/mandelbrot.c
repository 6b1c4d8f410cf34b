// Draws the Mandelbrot set. `./dev demo` takes it through clang to LLVM IR, and through Lathe to an object.

#include <stdio.h>

enum { columns = 76, rows = 23 };

static const char shades[] = " .:-=+*#%@";
enum { most_steps = 4 * (sizeof shades - 2) };

static int steps_to_escape(double real, double imaginary) {
  double x = 0, y = 0;
  int steps = 0;
  for (; steps < most_steps && x * x + y * y <= 4; ++steps) {
    const double next_x = x * x - y * y + real;
    y = 2 * x * y + imaginary;
    x = next_x;
  }
  return steps;
}

int main(void) {
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column)
      putchar(shades[steps_to_escape(2.8 * column / columns - 2.1, 2.2 * row / (rows - 1) - 1.1) / 4]);
    putchar('\n');
  }
  return 0;
}
