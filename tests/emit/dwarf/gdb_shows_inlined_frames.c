// RUN: %python %tools/debug_session.py %s -O2 | FileCheck %s
// RUN: %python %tools/debug_session.py %s -O2 --text -gdwarf-4 | FileCheck %s
// RUN: %python %tools/debug_session.py %s -O2 --assembly | FileCheck %s
// RUN: %python %tools/debug_session.py %s -O2 --clang clang-14 | FileCheck %s

volatile int sink;

__attribute__((noinline)) void fill(int* cells) {
  cells[0] = sink + 11;
  cells[1] = sink + 22;
  sink = cells[0];  // at fill
}

static inline int inner(int bias) {
  int cells[2];
  fill(cells);
  sink = 5;  // at inner
  return cells[1] + bias;
}

static inline int outer(int count) {
  int total = 0;
  for (int i = 0; i < count; ++i) total += inner(i);
  return total;
}

int main(int argc, char** argv) { return outer(argc + sink) == 3; }

// GDB: break @fill
// GDB: run
// GDB: backtrace
// CHECK: #0 fill (cells={{.*}}) at {{.*}}gdb_shows_inlined_frames.c:11
// CHECK-NEXT: #1 {{.*}} inner (bias=<optimized out>) at {{.*}}gdb_shows_inlined_frames.c:16
// CHECK-NEXT: #2 outer (count=<optimized out>) at {{.*}}gdb_shows_inlined_frames.c:23
// CHECK-NEXT: #3 main (argc=<optimized out>, argv=<optimized out>) at {{.*}}gdb_shows_inlined_frames.c:27

// A variable that stayed in memory can still be seen.
// GDB: break @inner
// GDB: continue
// CHECK: Breakpoint 2, {{.*}}inner
// CHECK-NEXT: sink = 5;
// GDB: print cells
// CHECK: $1 = {11, 22}
