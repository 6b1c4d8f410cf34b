// Some of LLVM's passes are not optimisations, and run even when Lathe's optimiser takes the place of LLVM's.

// RUN: lathe-c++ -std=c++20 -flathe-optimizer -Xlathe -verify-machineinstrs %s -o %t && %t | FileCheck %s
// CHECK: 0 1 2 caught 3

// RUN: echo 'int load(int* p) { return *p; }' | lathe-cc -flathe-optimizer -fsanitize=address -x c - -S -o - \
// RUN:   | grep __asan_report_load4

#include <coroutine>

extern "C" int printf(const char*, ...);

struct Counter {
  struct promise_type {
    Counter get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(int next) {
      value = next;
      return {};
    }
    void return_void() {}
    void unhandled_exception() { throw; }

    int value;
  };

  std::coroutine_handle<promise_type> handle;
};

Counter count_to(int end) {
  for (int i = 0; i < end; ++i) co_yield i;
  throw end;
}

int main() {
  const Counter counter = count_to(3);
  try {
    while (counter.handle(), true) printf("%d ", counter.handle.promise().value);
  } catch (int end) {
    printf("caught %d\n", end);
  }
  counter.handle.destroy();
}
