// The guest's own dynamic linker, C library and unwinder do the work.
// RUN: %agree %s -static-libstdc++ -static-libgcc -Wl,--gc-sections --lathe=-O0 | FileCheck %s --match-full-lines
#include <cstdio>

struct Guard {
  int depth;
  ~Guard() { std::printf("leaving %d\n", depth); }
};

[[gnu::noinline]] void descend(int depth) {
  const Guard guard{depth};
  if (depth == 2) throw 42;
  descend(depth + 1);
}

// CHECK:      leaving 2
// CHECK-NEXT: leaving 1
// CHECK-NEXT: caught 42
// CHECK-NEXT: status 0
int main() {
  try {
    descend(1);
  } catch (int number) {
    std::printf("caught %d\n", number);
  }
}
