// Two copies of inline code, with its jump table, exception table, statics and initialiser, link as one.
// RUN: clang++ -O1 -fno-inline -c -emit-llvm %s -o %t.first.bc
// RUN: clang++ -O1 -fno-inline -c -emit-llvm %s -o %t.second.bc -DSECOND
// RUN: lathe -relocation-model=pic -filetype=obj %t.first.bc -o %t.first.o
// RUN: lathe -relocation-model=pic %t.second.bc -o %t.second.s
// RUN: %cxx %t.first.o %t.second.s -o %t && %t | FileCheck %s
// RUN: %cxx %t.second.s %t.first.o -Wl,--gc-sections -o %t && %t | FileCheck %s
// RUN: clang++ -fuse-ld=lld %t.second.s %t.first.o -o %t && %t | FileCheck %s

// CHECK:      initialised
// CHECK-NEXT: caught 1
// CHECK-NEXT: caught 2

extern "C" int printf(const char*, ...);

inline int once = printf("initialised\n");

inline void shared(int choice) {
  static int calls;
  try {
    switch (choice) {
      case 0: printf("%d", 0); break;
      case 1: printf("%d%d", 1, once); break;
      case 2: throw ++calls;
      case 3: calls += 3; break;
      case 4: calls *= 4; break;
      case 5: throw 5.0;
    }
  } catch (int count) {
    printf("caught %d\n", count);
  }
}

#ifdef SECOND
void second(int choice) { shared(choice); }
#else
void second(int choice);
int main(int count, char**) {
  shared(count + 1);
  second(count + 1);
}
#endif
