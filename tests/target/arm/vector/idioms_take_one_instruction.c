// RUN: clang --target=armv7a-linux-gnueabihf -mfpu=neon -O2 -c -emit-llvm %s -o %t.bc
// RUN: lathe -O2 -verify-machineinstrs %t.bc -o - | FileCheck %s

#include <arm_neon.h>

// CHECK-LABEL: halves_need_no_move:
// CHECK-NOT: {{vorr|vmov}}
// CHECK: vmlal.u32 q0, d2, d3
// CHECK-NEXT: bx lr
uint64x2_t halves_need_no_move(uint64x2_t total, uint32x4_t a) {
  return vmlal_u32(total, vget_low_u32(a), vget_high_u32(a));
}

// CHECK-LABEL: float_by_lane:
// CHECK: vmla.f32 q0, q1, d5[1]
// CHECK-NEXT: bx lr
float32x4_t float_by_lane(float32x4_t total, float32x4_t a, float32x4_t b) {
  return vmlaq_lane_f32(total, a, vget_high_f32(b), 1);
}

// CHECK-LABEL: float_by_scalar:
// CHECK: vmul.f32 q0, q0, d2[1]
float32x4_t float_by_scalar(float32x4_t a, float unused, float factor) { return vmulq_n_f32(a, factor); }

// CHECK-LABEL: long_sum:
// CHECK: vaddl.s8 q0, d{{[01]}}, d{{[01]}}
int16x8_t long_sum(int8x8_t a, int8x8_t b) { return vaddl_s8(a, b); }

// CHECK-LABEL: shift_and_narrow:
// CHECK: vshrn.i32 d0, q0, #12
uint16x4_t shift_and_narrow(uint32x4_t a) { return vshrn_n_u32(a, 12); }

// CHECK-LABEL: shift_and_add:
// CHECK: vsra.s16 q0, q1, #3
int16x8_t shift_and_add(int16x8_t a, int16x8_t b) { return a + (b >> 3); }

// CHECK-LABEL: saturate:
// CHECK: vqsub.u8 q0, q0, q1
uint8x16_t saturate(uint8x16_t a, uint8x16_t b) { return vqsubq_u8(a, b); }

// CHECK-LABEL: test_bits:
// CHECK: vtst.16 d0, d{{[01]}}, d{{[01]}}
uint16x4_t test_bits(uint16x4_t a, uint16x4_t b) { return vtst_u16(a, b); }

// CHECK-LABEL: choose:
// CHECK: vcgt.f32
// CHECK-NEXT: vbsl
float32x4_t choose(float32x4_t a, float32x4_t b, float32x4_t c) { return vbslq_f32(vcltq_f32(a, b), b, c); }

// CHECK-LABEL: immediates:
// CHECK-DAG: vmov.i32 q{{[0-9]+}}, #0x12ffff
// CHECK-DAG: vbic.i32 q{{[0-9]+}}, #0xff00
// CHECK-DAG: vmov.f32 q{{[0-9]+}}, #1.5
void immediates(uint32x4_t* out, uint32x4_t a) {
  out[0] = vdupq_n_u32(0x12ffff);
  out[2] = a & ~0xff00U;
  out[4] = vreinterpretq_u32_f32(vdupq_n_f32(1.5F));
}

// CHECK-LABEL: both_results:
// CHECK: vzip.16 q0, q1
// CHECK-NOT: vzip
// CHECK: bx lr
uint16x8_t both_results(uint16x8_t a, uint16x8_t b) {
  const uint16x8x2_t zipped = vzipq_u16(a, b);
  return zipped.val[0] - zipped.val[1];
}

// CHECK-LABEL: permute:
// CHECK: vrev32.8
// CHECK: vext.8 q{{[0-9]+}}, q{{[0-9]+}}, q1, #3
uint8x16_t permute(uint8x16_t a, uint8x16_t b) { return vextq_u8(vrev32q_u8(a) + b, b, 3); }

// CHECK-LABEL: lanes_in_memory:
// CHECK: vld1.16 {d{{[0-9]+}}[], d{{[0-9]+}}[]}, [r0:16]
// CHECK: vld1.16 {d{{[0-9]+}}[1]}, [r1:16]
// CHECK: vst1.16 {d{{[0-9]+}}[3]}, [r2:16]
void lanes_in_memory(const uint16_t* a, const uint16_t* b, uint16_t* out, uint16x8_t c) {
  vst1q_lane_u16(out, vpaddlq_u8(vreinterpretq_u8_u16(vld1q_lane_u16(b, vld1q_dup_u16(a) + c, 5))), 7);
}

// CHECK-LABEL: pointers_step:
// CHECK: vld3.8 {d16, d17, d18}, [r{{[0-9]+}}]!
// CHECK: vst1.8 {d{{[0-9]+}}}, [r{{[0-9]+}}], r{{[0-9]+}}
void pointers_step(uint8_t* out, const uint8_t* in, int stride, int count) {
#pragma clang loop unroll(disable)
  do {
    const uint8x8x3_t pixels = vld3_u8(in);
    vst1_u8(out, pixels.val[0] + pixels.val[2]);
    in += 24;
    out += stride;
  } while (--count);
}
