// The command has its own copy of the C++ library, and the program gets the system's.
// RUN: clang++ -O1 -c -emit-llvm %s -o %t.bc
// RUN: lathe run -O0 %t.bc | FileCheck %s
// RUN: lathe run -O2 %t.bc | FileCheck %s
// RUN: not --crash lathe run %t.bc uncaught 2>&1 | FileCheck %s --check-prefix=UNCAUGHT

#include <pthread.h>

#include <cstdio>
#include <stdexcept>
#include <string>

struct Noisy {
  ~Noisy() { std::printf("~%s\n", name.c_str()); }
  std::string name;
};

Noisy global{"global"};
thread_local Noisy own{"main's"};

void* work(void*) {
  own.name = "thread's";
  const Noisy local{"local"};
  pthread_exit(nullptr);
}

int main(int count, char**) {
  if (count > 1) throw std::logic_error("nobody catches this");
  // UNCAUGHT: nobody catches this
  try {
    const Noisy guard{"guard"};
    return own.name.at(100);
  } catch (const std::out_of_range&) {
    std::puts("caught");
  }
  // CHECK:      ~guard
  // CHECK-NEXT: caught

  pthread_t thread;
  pthread_create(&thread, nullptr, work, nullptr);
  pthread_join(thread, nullptr);
  // CHECK-NEXT: ~local
  // CHECK-NEXT: ~thread's
  // CHECK-NEXT: ~main's
  // CHECK-NEXT: ~global
}
