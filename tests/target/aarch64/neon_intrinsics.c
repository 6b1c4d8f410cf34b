// The common intrinsics of arm_neon.h and arm_acle.h give what llc's code gives.
//
// RUN: %compare %s --target=aarch64 --clang=-march=armv8.2-a+dotprod+aes+sha2

#include <arm_acle.h>
#include <arm_neon.h>
#include <stdio.h>

static uint8_t memory[128];

__attribute__((noinline)) static void show(const char* name, const void* value, size_t size) {
  printf("%s:", name);
  for (size_t i = 0; i < size; i++) printf(" %02x", ((const uint8_t*)value)[i]);
  putchar('\n');
}
#define SHOW(expression)                     \
  do {                                       \
    __auto_type result = expression;         \
    show(#expression, &result, sizeof result); \
  } while (0)
#define INPUTS(T, load) T a = load((void*)memory), b = load((void*)(memory + 16)), c = load((void*)(memory + 32))

__attribute__((noinline)) static void bytes(void) {
  INPUTS(uint8x16_t, vld1q_u8);
  const uint8x8_t low = vget_low_u8(a), high = vget_high_u8(b);
  const uint8x16_t indices = vshrq_n_u8(c, 2);
  SHOW(vqaddq_u8(a, b)); SHOW(vqsub_u8(low, high)); SHOW(vhaddq_u8(a, b)); SHOW(vrhaddq_u8(a, b));
  SHOW(vabdq_u8(a, b)); SHOW(vabal_u8(vmovl_u8(low), low, high)); SHOW(vpmaxq_u8(a, b)); SHOW(vpaddq_u8(a, b));
  SHOW(vpaddlq_u8(a)); SHOW(vaddlvq_u8(a)); SHOW(vaddvq_u8(a)); SHOW(vmaxv_u8(low)); SHOW(vcntq_u8(a));
  SHOW(vmlal_high_u8(vmull_u8(low, high), a, b)); SHOW(vrbitq_u8(a)); SHOW(vbslq_u8(a, b, c)); SHOW(vtstq_u8(a, indices));
  SHOW(vextq_u8(a, b, 5)); SHOW(vrev32q_u8(a)); SHOW(vzipq_u8(a, b)); SHOW(vuzp_u8(low, high)); SHOW(vtrnq_u8(a, b));
  SHOW(vqtbl1q_u8(a, indices)); SHOW(vqtbl3q_u8(((uint8x16x3_t){a, b, a}), indices));
  SHOW(vqtbx2_u8(low, ((uint8x16x2_t){a, b}), vget_low_u8(indices))); SHOW(vsriq_n_u8(a, b, 3)); SHOW(vsli_n_u8(low, high, 2));
  SHOW(vmulq_p8(a, b)); SHOW(vaesmcq_u8(vaeseq_u8(a, b))); SHOW(vdotq_u32(vreinterpretq_u32_u8(c), a, b));
}

__attribute__((noinline)) static void halfwords(void) {
  INPUTS(int16x8_t, vld1q_s16);
  const int16x4_t low = vget_low_s16(a), high = vget_high_s16(b);
  SHOW(vqdmulhq_s16(a, b)); SHOW(vqrdmulhq_lane_s16(a, high, 2)); SHOW(vqdmlal_s16(vmovl_s16(low), low, high));
  SHOW(vqmovn_s16(a)); SHOW(vqmovun_high_s16(vqmovun_s16(a), b)); SHOW(vqrshrun_n_s16(a, 7)); SHOW(vrshrn_n_s16(a, 4));
  SHOW(vshlq_s16(a, vshrq_n_s16(c, 12))); SHOW(vrshrq_n_s16(a, 3)); SHOW(vqshlq_n_s16(a, 1)); SHOW(vqshluq_n_s16(a, 2));
  SHOW(vqabsq_s16(a)); SHOW(vabsq_s16(a)); SHOW(vclsq_s16(a)); SHOW(vminvq_s16(a)); SHOW(vaddlv_s16(low));
  SHOW(vraddhn_s16(a, b)); SHOW(vaddhn_s16(a, b)); SHOW(vsubw_high_s16(vshll_n_s16(low, 5), b)); SHOW(vmlaq_s16(a, b, c));
  SHOW(vqaddh_s16(a[1], b[2])); SHOW(vpadalq_s16(vmovl_s16(high), a));
}

__attribute__((noinline)) static void words(void) {
  INPUTS(uint32x4_t, vld1q_u32);
  const uint64x2_t product = vmull_u32(vget_low_u32(a), vget_high_u32(b));
  SHOW(vmlal_u32(product, vmovn_u64(product), vshrn_n_u64(product, 32))); SHOW(vaddvq_u64(product));
  SHOW(vqadd_u64(vget_low_u64(product), vget_high_u64(product))); SHOW(vpaddl_u32(vget_low_u32(a)));
  SHOW(vminv_u32(vget_high_u32(a))); SHOW(vsha256hq_u32(a, b, c)); SHOW(vsha256su0q_u32(a, b)); SHOW(vqadds_u32(a[0], b[1]));
  SHOW(__crc32cd(a[0], product[1])); SHOW(__crc32b(a[0], b[1])); SHOW(__cls(a[2]));
}

__attribute__((noinline)) static void floats(void) {
  const float32x4_t a = vcvtq_n_f32_s32(vld1q_s32((void*)memory), 24), b = vcvtq_f32_s32(vshrq_n_s32(vld1q_s32((void*)(memory + 16)), 26));
  const float64x2_t wide = vcvt_high_f64_f32(a);
  SHOW(vfmaq_laneq_f32(a, a, b, 3)); SHOW(vfmsq_f64(wide, wide, wide)); SHOW(vmulq_n_f32(a, b[1])); SHOW(vmaxq_f32(a, b));
  SHOW(vminnmq_f32(a, b)); SHOW(vabdq_f32(a, b)); SHOW(vpaddq_f32(a, b)); SHOW(vaddvq_f32(a)); SHOW(vaddvq_f64(wide));
  SHOW(vmaxvq_f32(a)); SHOW(vminv_f32(vget_low_f32(b))); SHOW(vrecpsq_f32(vrecpeq_f32(a), a)); SHOW(vrsqrtes_f32(a[0] * a[0]));
  SHOW(vrndnq_f32(a)); SHOW(vcvtnq_s32_f32(a)); SHOW(vcvtq_u32_f32(a)); SHOW(vcvtq_n_s32_f32(a, 4)); SHOW(vcageq_f32(a, b));
  SHOW(vcvt_f32_f16(vcvt_f16_f32(a))); SHOW(vcvt_f32_f64(vsqrtq_f64(vabsq_f64(wide)))); SHOW(vcvtas_s32_f32(a[1]));
}

__attribute__((noinline)) static void structures(void) {
  uint8_t out[64] = {0};
  SHOW(vld2q_u16((void*)memory)); SHOW(vld3_u8(memory + 1)); SHOW(vld4q_f32((void*)memory)); SHOW(vld1q_u8_x3(memory));
  SHOW(vld2q_dup_u32((void*)memory)); SHOW(vld1q_dup_u16((void*)memory));
  uint8x16x3_t pixels = vld3q_u8(memory);
  vst4q_u8(out, ((uint8x16x4_t){pixels.val[2], pixels.val[1], pixels.val[0], pixels.val[1]}));
  show("st4", out, sizeof out);
  vst1q_u8_x2(out, ((uint8x16x2_t){pixels.val[1], pixels.val[0]}));
  vst2_u32((void*)(out + 40), vld1_u32_x2((void*)memory));
  show("st1 and st2", out, sizeof out);
}

int main(int count, char** arguments) {
  for (unsigned i = 0, state = count; i < sizeof memory; i++) memory[i] = (state = state * 1103515245 + 12345) >> 16;
  bytes();
  halfwords();
  words();
  floats();
  structures();
}
