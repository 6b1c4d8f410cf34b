// Without semantic interposition, exported symbols are dso_local, and code must reach them by a local name.
// RUN: clang -O1 -fPIC -fno-semantic-interposition -c -emit-llvm %s -o %t.bc
// RUN: lathe -relocation-model=pic -filetype=obj %t.bc -o %t.o
// RUN: %cc -shared %t.o -Wl,-z,text,--fatal-warnings -o %t.so && %cc %t.so -o %t && %t
// RUN: lathe -relocation-model=pic %t.bc -o %t.s
// RUN: %cc -shared %t.s -Wl,-z,text,--fatal-warnings -o %t.so && %cc %t.so -o %t && %t
// RUN: llvm-readelf -l %t.so | FileCheck %s

// CHECK: GNU_STACK {{.*}} RW 0x

volatile int exported = 41;
__attribute__((noinline)) int next(void) { return exported + 1; }
int (*volatile pointer)(void);

int main(void) {
  pointer = next;
  return pointer() + next() - 84;
}
