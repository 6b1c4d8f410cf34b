// Every size and operation, by libgcc's helpers, by LSE and by exclusive loops, with threads that contend.
//
// RUN: %compare %s --target=aarch64
// RUN: %compare %s --target=aarch64 --clang=-march=armv8.1-a
// RUN: %compare %s --target=aarch64 --clang=-mno-outline-atomics
//
// DEFINE: %{show} = clang --target=aarch64-linux-gnu -O1 -c -emit-llvm %s -o -
// RUN: %{show} | lathe | FileCheck %s --check-prefix=OUTLINE
// RUN: %{show} -march=armv8.1-a | lathe | FileCheck %s --check-prefix=LSE
// RUN: %{show} -mno-outline-atomics | lathe | FileCheck %s --check-prefix=LOOP
// OUTLINE-DAG: bl __aarch64_ldadd1_acq
// OUTLINE-DAG: bl __aarch64_cas16_acq_rel
// LSE: ldaddab
// LSE: caspal
// LOOP: ldaxrb
// LOOP-NEXT: add
// LOOP-NEXT: stxrb
// LOOP: stlxp

#include <pthread.h>
#include <stdio.h>

#define SHOW(value) printf("%llx ", (unsigned long long)(value))
#define EXERCISE(T)                                                                        \
  do {                                                                                     \
    static T cell = 100;                                                                   \
    SHOW(__atomic_fetch_add(&cell, 200, __ATOMIC_ACQUIRE));                                \
    SHOW(__atomic_fetch_sub(&cell, 1000, __ATOMIC_RELEASE));                               \
    SHOW(__atomic_fetch_and(&cell, -6, __ATOMIC_RELAXED));                                 \
    SHOW(__atomic_fetch_or(&cell, 0x21, __ATOMIC_SEQ_CST));                                \
    SHOW(__atomic_fetch_xor(&cell, 0x55, __ATOMIC_ACQ_REL));                               \
    SHOW(__atomic_fetch_nand(&cell, 0x7e, __ATOMIC_SEQ_CST));                              \
    SHOW(__atomic_fetch_max(&cell, 5, __ATOMIC_SEQ_CST));                                  \
    SHOW(__atomic_fetch_min(&cell, -3, __ATOMIC_SEQ_CST));                                 \
    T expected = __atomic_exchange_n(&cell, -9, __ATOMIC_SEQ_CST);                         \
    for (int i = 0; i < 2; i++)                                                            \
      SHOW(__atomic_compare_exchange_n(&cell, &expected, 7, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)); \
    __atomic_store_n(&cell, __atomic_load_n(&cell, __ATOMIC_ACQUIRE) + 1, __ATOMIC_RELEASE); \
    __atomic_thread_fence(__ATOMIC_SEQ_CST);                                               \
    printf("%llx\n", (unsigned long long)cell);                                            \
  } while (0)

static unsigned short narrow;
static unsigned __int128 wide;

static void* count(void* unused) {
  for (int i = 0; i < 5000; i++) {
    __atomic_fetch_add(&narrow, 3, __ATOMIC_RELAXED);
    __atomic_fetch_add(&wide, (unsigned __int128)1 << 63 | 1, __ATOMIC_SEQ_CST);
  }
  return unused;
}

int main(void) {
  EXERCISE(signed char);
  EXERCISE(unsigned short);
  EXERCISE(int);
  EXERCISE(unsigned long);
  EXERCISE(__int128);
  pthread_t other;
  pthread_create(&other, 0, count, 0);
  count(0);
  pthread_join(other, 0);
  printf("%u %lx %lx\n", narrow, (long)(wide >> 64), (long)wide);
}
