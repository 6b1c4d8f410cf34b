// RUN: %compare %s --link=-lstdc++
// RUN: clang++ -O2 -Xclang -disable-llvm-passes -c -emit-llvm %s -o %t.bc
// RUN: lathe opt -O3 %t.bc -o %t.ll && opt -passes=verify -disable-output %t.ll
// RUN: FileCheck %s --implicit-check-not='@_ZL{{[0-9]+}}inlined_' < %t.ll
// CHECK: define {{.*}} @main(

#include <cstdio>

#define FORCED [[gnu::always_inline]] static inline

struct Noisy {
  int number;
  ~Noisy() { std::printf("end %d\n", number); }
};

[[gnu::noinline]] static int fail(int kind) {
  if (kind == 1) throw 1;
  if (kind == 2) throw 2.5;
  if (kind == 3) throw 'c';
  return kind;
}

FORCED int inlined_plain(int kind) { return fail(kind) + fail(kind - 3); }

FORCED int inlined_cleanup(int kind) {
  const Noisy noisy{kind};
  return inlined_plain(kind) * 2;
}

FORCED int inlined_handler(int kind) {
  try {
    const Noisy noisy{100 + kind};
    return inlined_cleanup(kind);
  } catch (int thrown) {
    return thrown + fail(kind - 1);
  }
}

FORCED int inlined_thrower(int kind) { throw kind; }

// This has no personality until the others are inlined.
[[gnu::noinline]] static int middle(int kind) { return inlined_handler(kind) + 1; }

int main() {
  for (int kind = 0; kind < 8; ++kind) {
    int progress = 0;
    try {
      progress = inlined_handler(kind);
      progress += 1000 * inlined_cleanup(kind + 1);
      progress += middle(kind + 2);
      progress += inlined_thrower(kind);
    } catch (double thrown) {
      std::printf("double %g after %d\n", thrown, progress);
    } catch (int thrown) {
      std::printf("int %d after %d\n", thrown, progress);
    } catch (...) {
      std::printf("other after %d\n", progress);
    }
  }
}
