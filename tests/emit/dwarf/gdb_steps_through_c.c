// RUN: %python %tools/debug_session.py %s | FileCheck %s
// RUN: %python %tools/debug_session.py %s --assembly | FileCheck %s
// RUN: %python %tools/debug_session.py %s --text -gdwarf-4 | FileCheck %s
// RUN: %python %tools/debug_session.py %s --assembly -gdwarf-4 | FileCheck %s
// RUN: %python %tools/debug_session.py %s --clang clang-14 | FileCheck %s
// RUN: %python %tools/debug_session.py %s --clang clang-14 --text | FileCheck %s
// RUN: %python %tools/debug_session.py %s --clang clang-19 | FileCheck %s

enum colour { red, green = 5, blue = -1 };
typedef struct {
  int x, y;
} point;
struct shape {
  const char* name;
  point corners[2];
  unsigned sides : 4;
  int tilt : 5;
  enum colour colour;
  union {
    float ratio;
    int bits;
  };
  int (*measure)(point);
};

int grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
static const double scale = 2.5;
_Thread_local int per_thread = 77;

static int area(point size) {
  static int calls;
  ++calls;
  int product = size.x * size.y;
  return product;
}

int describe(struct shape shape, struct shape unused, int depth) {
  int total = 0;
  for (int i = 0; i < 2; ++i) {
    int depth = i + 100;
    total += shape.measure(shape.corners[i]) + depth;
  }
  return total + depth;  // at after_loop
}

int sum_squares(int count) {
  _Alignas(64) int sum = 0;
  int squares[count];
  for (int i = 0; i < count; ++i) sum += squares[i] = i * i;
  return sum;  // at squares
}

int main(void) {
  struct shape box = {"box", {{2, 3}, {4, 5}}, 4, -3, blue, {.ratio = 0.5}, area};
  return describe(box, box, 7) + sum_squares(4) + scale + per_thread;
}

// GDB: break describe
// GDB: run
// CHECK: Breakpoint 1, describe (shape=..., unused=..., depth=7) at {{.*}}gdb_steps_through_c.c:
// CHECK-NEXT: int total = 0;
// GDB: print shape
// CHECK: $1 = {name = 0x{{.*}} "box", corners = {{[{][{]}}x = 2, y = 3}, {x = 4, y = 5}}, sides = 4, tilt = -3,
// CHECK-SAME: colour = blue, {ratio = 0.5, bits = 1056964608}, measure = 0x{{.*}} <area>}
// GDB: print unused.corners[1].y
// CHECK: $2 = 5

// GDB: next
// CHECK-NEXT: for (int i = 0; i < 2; ++i) {
// GDB: next
// CHECK-NEXT: int depth = i + 100;
// GDB: next
// CHECK-NEXT: total += shape.measure
// GDB: info locals
// CHECK-NEXT: depth = 100
// CHECK-NEXT: i = 0
// CHECK-NEXT: total = 0
// GDB: step
// CHECK-NEXT: area (size=...) at
// CHECK-NEXT: ++calls;
// GDB: backtrace
// CHECK-NEXT: #0 area (size=...)
// CHECK-NEXT: #1 {{.*}} in describe (shape=..., unused=..., depth=7)
// CHECK-NEXT: #2 {{.*}} in main ()
// GDB: next
// GDB: print size
// GDB: print calls
// CHECK: $3 = {x = 2, y = 3}
// CHECK: $4 = 1
// GDB: finish
// CHECK: Value returned is $5 = 6

// GDB: break @after_loop
// GDB: continue
// GDB: print depth
// GDB: print total
// CHECK: $6 = 7
// CHECK: $7 = 227

// GDB: break @squares
// GDB: continue
// GDB: print squares
// GDB: print sum
// CHECK: $8 = {0, 1, 4, 9}
// CHECK: $9 = 14

// GDB: print grid
// GDB: print scale
// GDB: print per_thread
// GDB: whatis area
// CHECK: $10 = {{[{][{]}}1, 2, 3}, {4, 5, 6}}
// CHECK: $11 = 2.5
// CHECK: $12 = 77
// CHECK: type = int (point)
