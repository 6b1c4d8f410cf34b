// RUN: %compare %s
#include <pthread.h>
#include <stdio.h>

constexpr int order = __ATOMIC_SEQ_CST;

template <typename T>
[[gnu::noinline]] void each_operation(T operand) {
  static T cell[3] = {1, 0x5a, 1};
  T* p = &cell[1];
  auto show = [&](T old) { printf("%llx>%llx ", (long long)old, (long long)__atomic_load_n(p, order)); };
  show(__atomic_fetch_add(p, operand, order));
  show(__atomic_fetch_sub(p, 3, order));
  show(__atomic_fetch_xor(p, operand, order));
  show(__atomic_fetch_or(p, 0x41, order));
  show(__atomic_fetch_and(p, operand, order));
  show(__atomic_fetch_nand(p, operand, order));
  show(__atomic_fetch_max(p, operand, order));
  show(__atomic_exchange_n(p, operand, order));
  __atomic_fetch_add(p, -100, order), __atomic_fetch_sub(p, operand, order), __atomic_fetch_xor(p, operand, order);
  __atomic_fetch_or(p, 3, order), __atomic_fetch_and(p, -2, order);
  T expected = 77;
  show(__atomic_compare_exchange_n(p, &expected, 5, false, order, order));
  show(__atomic_compare_exchange_n(p, &expected, 6, false, order, order));
  __atomic_store_n(p, operand, order);
  __atomic_thread_fence(order);
  show(cell[0] + cell[2]);
  puts("");
}

long sum, flips, seen;
double real;

void* contend(void*) {
  for (long i = 0; i < 100001; ++i) {
    __atomic_fetch_add(&sum, i, __ATOMIC_RELAXED);
    __atomic_fetch_add(&seen, __atomic_fetch_xor(&flips, 1, order), order);
    __atomic_fetch_add(&real, 0.5, order);
  }
  return nullptr;
}

int main() {
  each_operation<signed char>(-77), each_operation<unsigned short>(0x9234);
  each_operation<int>(-0x12345678), each_operation<long long>(0x123456789abc);
  double start = 1;
  __atomic_store(&real, &start, order);
  pthread_t threads[3];
  for (pthread_t& thread : threads) pthread_create(&thread, nullptr, contend, nullptr);
  for (pthread_t thread : threads) pthread_join(thread, nullptr);
  printf("%ld %ld %ld %g\n", sum, flips, seen, real);
}
