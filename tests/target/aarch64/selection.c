// Each of these is the few instructions that a reader of AArch64 code expects.
//
// RUN: clang --target=aarch64-linux-gnu -O2 -fno-asynchronous-unwind-tables -fno-unwind-tables -c -emit-llvm %s -o %t.bc
// RUN: lathe -verify-machineinstrs %t.bc -o - | FileCheck %s

#include <arm_neon.h>

void use(long);

// CHECK-LABEL: scaled_index:
// CHECK-NEXT: ldrsh x0, [x0, w1, sxtw #1]
long scaled_index(short* p, int i) { return p[i]; }

// CHECK-LABEL: altered_operands:
// CHECK-NEXT: add [[SUM:x[0-9]+]], x0, w1, uxtb #2
// CHECK-NEXT: eor [[MIX:x[0-9]+]], [[SUM]], x2, lsr #7
// CHECK-NEXT: and x0, [[MIX]], #0xf0f0f0f0f0f0f0f0
long altered_operands(long a, unsigned char b, unsigned long c) { return ((a + 4L * b) ^ c >> 7) & 0xf0f0f0f0f0f0f0f0; }

// CHECK-LABEL: long_product:
// CHECK-NEXT: smaddl x0, w{{[12]}}, w{{[12]}}, x0
long long_product(long sum, int a, int b) { return sum + (long)a * b; }

// CHECK-LABEL: extract:
// CHECK-NEXT: ubfx w0, w0, #5, #9
unsigned extract(unsigned a) { return a >> 5 & 511; }

// CHECK-LABEL: insert:
// CHECK-NEXT: bfi w0, w1, #8, #4
unsigned insert(unsigned a, unsigned b) { return (a & ~0xf00) | (b & 15) << 8; }

// CHECK-LABEL: choose:
// CHECK-NEXT: cmp
// CHECK-NEXT: ccmp
// CHECK-NEXT: csneg
int choose(int a, int b, int c, int d) { return a > 3 && b == 7 ? c : -d; }

// CHECK-LABEL: wide_sum:
// CHECK-NEXT: adds x0
// CHECK-NEXT: adc x1
__int128 wide_sum(__int128 a, __int128 b) { return a + b; }

// CHECK-LABEL: early_exit:
// CHECK-NEXT: tb{{n?}}z x0, #9
// CHECK: stp x29, x30, [sp, #-16]!
// CHECK: b use
void early_exit(long a) {
  if (!(a & 512)) return;
  use(1);
  use(2);
}

// CHECK-LABEL: pairs:
// CHECK: ldp q{{[0-9]+}}, q{{[0-9]+}}, [x1]
// CHECK-NEXT: stp q{{[0-9]+}}, q{{[0-9]+}}, [x0]
void pairs(char* to, char* from) { __builtin_memcpy(to, from, 32); }

// CHECK-LABEL: volatile_stays_apart:
// CHECK-NOT: stp
// CHECK: ret
void volatile_stays_apart(volatile long* p) { p[0] = p[1] = 0; }

// CHECK-LABEL: steps:
// CHECK: ldrb w{{[0-9]+}}, [x{{[0-9]+}}, #1]!
void steps(char* p) {
  for (char c; (c = *p++);) use(c);
}

// CHECK-LABEL: long_lanes:
// CHECK-NEXT: umlal2 v0.8h, v1.16b, v2.16b
uint16x8_t long_lanes(uint16x8_t sum, uint8x16_t a, uint8x16_t b) { return vmlal_high_u8(sum, a, b); }

// CHECK-LABEL: by_lane:
// CHECK-NEXT: fmla v0.4s, v1.4s, v2.s[3]
float32x4_t by_lane(float32x4_t sum, float32x4_t a, float32x4_t b) { return vfmaq_laneq_f32(sum, a, b, 3); }
