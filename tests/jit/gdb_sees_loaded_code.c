// RUN: clang -g -O0 -c -emit-llvm %s -o %t.bc
// RUN: llvm-strip %build/lathe -o %t.lathe
// RUN: gdb -batch -nx -iex 'set debuginfod enabled off' -ex 'set disable-randomization off' \
// RUN:   -ex 'set breakpoint pending on' -ex 'break halve' -ex run -ex backtrace -ex 'print scale' -ex continue \
// RUN:   --args %t.lathe run -O0 %t.bc 2>&1 | FileCheck %s

int scale = 21;

static int halve(int number) { return number / 2; }

int main(int count, char** arguments) { return halve(count * scale * 2) - scale; }

// CHECK:      #0 halve (number=42) at {{.*}}gdb_sees_loaded_code.c:9
// CHECK-NEXT: #1 {{.*}} in main (count=1, {{.*}}gdb_sees_loaded_code.c:11
// CHECK:      $1 = 21
// CHECK:      exited
