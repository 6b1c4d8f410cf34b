// The linker relaxes each model in an executable, which works only if the instructions are exactly those it expects.
// RUN: %compare %s --clang=-fPIC
// RUN: %compare %s --clang=-fPIE
// RUN: %compare %s -relocation-model=static

// In a shared object the dynamic models run as they were written.
// RUN: clang -O2 -fPIC -DSHARED -c -emit-llvm %s -o %t.bc
// RUN: lathe -O2 -relocation-model=pic -filetype=obj %t.bc -o %t.o
// RUN: %cc -shared %t.o -o %t.so && %cc %t.so -o %t && %t | FileCheck %s
// CHECK: thread 11 12 13 14
// CHECK: main 101 102 103 104
#include <pthread.h>
#include <stdio.h>

__thread int general = 1;
static __thread int local[4] = {0, 0, 0, 2};
__attribute__((tls_model("initial-exec"))) __thread int initial = 3;
#ifndef SHARED
__attribute__((tls_model("local-exec")))
#endif
__thread long own = 4;

__attribute__((noinline)) void add(const char* who, int step, int index) {
  general += step, local[index] += step, initial += step, own += step;
  printf("%s %d %d %d %ld\n", who, general, local[index], initial, own);
}

static void* in_thread(void* unused) {
  add("thread", 10, 3);
  return unused;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, in_thread, 0);
  pthread_join(thread, 0);
  add("main", 100, 3);
  return __builtin_thread_pointer() != (void*)pthread_self();
}
