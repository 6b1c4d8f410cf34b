// RUN: %compare %s --target=thumb

// RUN: echo 'define void @f(i32 %%x) { call i32 @llvm.arm.ssat(i32 %%x, i32 40) ret void }' \
// RUN:   'declare i32 @llvm.arm.ssat(i32, i32)' | not lathe -mtriple=armv7a-linux-gnueabihf -o - 2>&1 | FileCheck %s
// CHECK: a call of 'llvm.arm.ssat' has a wrong type or immediate

#include <arm_acle.h>

int printf(const char *, ...);

volatile int numbers[] = {0, -200, 0x7f80ff01, 0x7fffffff, -0x7ffffff0};

int main(void) {
  __dmb(11), __dsb(15), __isb(15), __yield(), __builtin_arm_clrex();
  __builtin_arm_set_fpscr(__builtin_arm_get_fpscr() | 3 << 22);
  printf("%d %d\n", __builtin_arm_get_fpscr() >> 22 & 3, (void *)__arm_mrc(15, 0, 13, 0, 3) == __builtin_thread_pointer());
  for (int i = 0; i < 25; ++i) {
    const int a = numbers[i / 5], b = numbers[i % 5];
    printf("%x %x %x %x ", __ssat(a, 8), __usat(a, 12), __qadd(a, b), __qsub(a, b));
    printf("%x %x %x %x ", __qadd8(a, b), __qadd16(a, b), __qsub8(a, b), __qsub16(a, b));
    printf("%x %x %x %x ", __uqadd8(a, b), __uqadd16(a, b), __uqsub8(a, b), __uqsub16(a, b));
    printf("%x %x %x %x ", __shadd8(a, b), __shadd16(a, b), __uhadd8(a, b), __uhadd16(a, b));
    printf("%x %x %x %x ", __smuad(a, b), __smusd(a, b), __smlad(a, b, i), __smlsd(a, b, i));
    printf("%x %x\n", __usad8(a, b), __usada8(a, b, i));
  }
}
