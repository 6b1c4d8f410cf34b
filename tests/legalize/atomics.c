// Atomic operations that need a loop, an integer in place of a float, two words or libatomic lose no update.
// RUN: %compare %s
// RUN: %compare %s --clang=-mcx16

#include <pthread.h>
#include <stdio.h>

#define ORDER __ATOMIC_SEQ_CST

static void show(const char* what, unsigned __int128 value) {
  printf("%s %llx %llx\n", what, (unsigned long long)(value >> 64), (unsigned long long)value);
}

#define UPDATE(operation) show(#operation, __atomic_##operation(&cell, operand, ORDER)), operand = operand * -77 + 3
#define TRY(Type)                                                                                      \
  {                                                                                                    \
    static Type cell;                                                                                  \
    Type operand = (Type)((unsigned __int128)0x8123456789abcdef << 64 | 0xfedcba9876543291);           \
    __atomic_store_n(&cell, operand + 5, __ATOMIC_RELEASE);                                            \
    UPDATE(fetch_add), UPDATE(fetch_sub), UPDATE(fetch_or), UPDATE(fetch_and), UPDATE(fetch_xor);      \
    UPDATE(fetch_nand), UPDATE(fetch_min), UPDATE(fetch_max), UPDATE(exchange_n);                      \
    for (int i = 0; i < 2; ++i)                                                                        \
      show("cmpxchg", __atomic_compare_exchange_n(&cell, &operand, 9, 0, ORDER, __ATOMIC_RELAXED));    \
    show("load", __atomic_load_n(&cell, __ATOMIC_ACQUIRE));                                            \
  }

static _Atomic float single;
static double twice;
static unsigned __int128 wide;
static unsigned toggled;

static void* contend(void* unused) {
  for (int i = 0; i < 20001; ++i) {
    single += 1;
    __atomic_fetch_sub(&twice, 0.5, ORDER);
    __atomic_fetch_add(&wide, ~0ULL, ORDER);
    __atomic_fetch_xor(&toggled, i, ORDER);
  }
  return unused;
}

int main(void) {
  TRY(signed char) TRY(unsigned short) TRY(int) TRY(unsigned long) TRY(__int128) TRY(unsigned __int128)

  pthread_t threads[3];
  for (int i = 0; i < 3; ++i) pthread_create(&threads[i], 0, contend, 0);
  for (int i = 0; i < 3; ++i) pthread_join(threads[i], 0);
  printf("%f %f %u\n", single, twice, toggled);
  show("wide", wide);
}
