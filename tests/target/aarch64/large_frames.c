// Slots, spills and arguments that no offset reaches, with and without a frame pointer and probes. The unwinder gets
// through each of these frames.
//
// RUN: %compare %s --target=aarch64 --clang=-fomit-frame-pointer
// RUN: %compare %s --target=aarch64 --clang=-fstack-clash-protection --clang=-fstack-protector-all

#include <stdio.h>
#include <string.h>
#include <unwind.h>

static _Unwind_Reason_Code count_frame(struct _Unwind_Context* context, void* count) { return ++*(int*)count, 0; }

__attribute__((noinline)) static long touch(volatile char* bytes, long size) {
  int depth = 0;
  _Unwind_Backtrace(count_frame, &depth);
  return (bytes[0] = 1) + (bytes[size - 1] = 2) + depth;
}

#define FRAME(size)                                                                                       \
  __attribute__((noinline)) long frame_##size(long a, long b, long c, long d, long e, long f, long g, long h, \
                                              char ninth, long double tenth) {                            \
    char first[size], second[size];                                                                       \
    volatile short last[3] = {a, b, ninth};                                                               \
    long sum = touch(first, size) + touch(second, size);                                                  \
    *(volatile long*)(second + size - 9) = h;                                                             \
    return sum + first[size - 1] + second[size - 9] + last[2] + c * d + e * f + g + ninth + (long)tenth;  \
  }
FRAME(250)
FRAME(2100)
FRAME(40001)
FRAME(3000000)

int main(int count, char** arguments) {
#define CALL(size) printf("%ld\n", frame_##size(count, 2, 3, 4, 5, 6, 7, 8, 9, 10))
  CALL(250);
  CALL(2100);
  CALL(40001);
  CALL(3000000);
}
