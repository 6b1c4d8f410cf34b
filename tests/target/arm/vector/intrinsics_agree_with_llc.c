// Each function of arm_neon.h below runs on the same random bytes, and a hash of its results is printed.
//
// RUN: %compare %s --target=arm --clang=-mfpu=neon-vfpv4 --clang=-flax-vector-conversions=none -mattr=+vfp4

#include <arm_neon.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static _Alignas(32) uint8_t in[3][64], out[128];

// The first operands are of type A, and the second and third of type B.
#define TEST(name, A, B, expression)                          \
  __attribute__((noinline)) static void test_##name(void) {   \
    A a = *(A*)in[0];                                         \
    B b = *(B*)in[1], c = *(B*)in[2];                         \
    *(__typeof__(expression)*)out = expression;               \
  }                                                           \
  __attribute__((used, section("cases"))) static const struct Case case_##name = {#name, test_##name};
#define UNARY(name, A) TEST(name, A, A, name(a))
#define BINARY(name, A, B) TEST(name, A, B, name(a, b))
#define TERNARY(name, A, B) TEST(name, A, B, name(a, b, c))
#define WITH(name, A, ...) TEST(name, A, A, name(__VA_ARGS__))
#define STORE(name, A, ...) TEST(name, A, A, (name((void*)(out + 32), __VA_ARGS__), 0))

struct Case {
  const char* name;
  void (*run)(void);
};

// Each has a suffix, the D and Q types, and the Q type with lanes twice as wide.
#define SIGNED(X) X(s8, int8x8_t, int8x16_t, int16x8_t) X(s32, int32x2_t, int32x4_t, int64x2_t)
#define INTEGERS(X) SIGNED(X) X(u16, uint16x4_t, uint16x8_t, uint32x4_t)

#define SAME_LENGTH(S, D, Q, W)                                                                                  \
  BINARY(vhadd_##S, D, D) BINARY(vrhaddq_##S, Q, Q) BINARY(vhsubq_##S, Q, Q) BINARY(vqaddq_##S, Q, Q)            \
  BINARY(vqsub_##S, D, D) BINARY(vabdq_##S, Q, Q) TERNARY(vaba_##S, D, D) BINARY(vmaxq_##S, Q, Q)                \
  BINARY(vmin_##S, D, D) BINARY(vpmax_##S, D, D) BINARY(vpmin_##S, D, D) BINARY(vpadd_##S, D, D)                 \
  BINARY(vtstq_##S, Q, Q) BINARY(vcle_##S, D, D) TERNARY(vmlaq_##S, Q, Q) TERNARY(vmls_##S, D, D)                \
  BINARY(vbicq_##S, Q, Q) BINARY(vorn_##S, D, D) UNARY(vclzq_##S, Q) UNARY(vpaddlq_##S, Q) BINARY(vpadalq_##S, W, Q)
#define LONG(S, D, Q, W)                                                                                         \
  BINARY(vaddl_##S, D, D) BINARY(vsubw_##S, W, D) BINARY(vmull_##S, D, D) TERNARY(vmlal_##S, W, D)               \
  TERNARY(vmlsl_##S, W, D) TERNARY(vabal_##S, W, D) UNARY(vmovl_##S, D) WITH(vshll_n_##S, D, a, 8)
#define SHIFTS(S, D, Q, W)                                                                                       \
  WITH(vshrq_n_##S, Q, a, 3) WITH(vrshr_n_##S, D, a, 8) WITH(vsraq_n_##S, Q, a, b, 5)                            \
  WITH(vrsra_n_##S, D, a, b, 1) WITH(vqshlq_n_##S, Q, a, 2) WITH(vsli_n_##S, D, a, b, 0)                         \
  WITH(vsriq_n_##S, Q, a, b, 8)
#define SHUFFLES(S, D, Q, W)                                                                                     \
  BINARY(vzip_##S, D, D) BINARY(vzipq_##S, Q, Q) BINARY(vuzp_##S, D, D) BINARY(vuzpq_##S, Q, Q)                  \
  BINARY(vtrnq_##S, Q, Q) UNARY(vrev64q_##S, Q) WITH(vextq_##S, Q, a, b, 3) WITH(vext_##S, D, a, b, 1)           \
  WITH(vdupq_lane_##S, D, a, 1) UNARY(vget_high_##S, Q) BINARY(vcombine_##S, D, D) WITH(vgetq_lane_##S, Q, a, 3) \
  WITH(vsetq_lane_##S, Q, in[1][0], a, 2)
#define STRUCTURES(N, S, D, Q)                                                                                   \
  WITH(vld##N##_##S, D##x##N##_t, (void*)in[1]) WITH(vld##N##q_##S, Q##x##N##_t, (void*)in[1])                   \
  WITH(vld##N##_lane_##S, D##x##N##_t, (void*)in[1], a, 1)                                                       \
  WITH(vld##N##q_lane_##S, Q##x##N##_t, (void*)in[1], a, 3)                                                      \
  WITH(vld##N##_dup_##S, D##x##N##_t, (void*)in[1]) WITH(vld##N##q_dup_##S, Q##x##N##_t, (void*)in[1])           \
  WITH(vld1q_##S##_x##N, Q##x##N##_t, (void*)in[1]) STORE(vst1_##S##_x##N, D##x##N##_t, a)                       \
  STORE(vst##N##_##S, D##x##N##_t, a) STORE(vst##N##q_##S, Q##x##N##_t, a)                                       \
  STORE(vst##N##_lane_##S, D##x##N##_t, a, 1) STORE(vst##N##q_lane_##S, Q##x##N##_t, a, 2)

INTEGERS(SAME_LENGTH) INTEGERS(LONG) INTEGERS(SHIFTS) INTEGERS(SHUFFLES)
STRUCTURES(2, u16, uint16x4, uint16x8) STRUCTURES(3, u32, uint32x2, uint32x4) STRUCTURES(4, s16, int16x4, int16x8)
WITH(vld3q_u8, int8x8_t, in[1]) STORE(vst4q_u8, uint8x16x4_t, a) WITH(vld2_u64, int8x8_t, (void*)in[1])
WITH(vld1q_dup_u16, int8x8_t, (void*)in[1]) WITH(vld1q_lane_u8, uint8x16_t, in[1], a, 11)
STORE(vst1q_lane_u16, uint16x8_t, a, 5) STORE(vst1q_lane_f32, float32x4_t, a, 3) STORE(vst1_u64, uint64x1_t, a)

BINARY(vshlq_s16, int16x8_t, int16x8_t) BINARY(vrshl_u8, uint8x8_t, int8x8_t) BINARY(vqshl_s32, int32x2_t, int32x2_t)
BINARY(vqrshlq_u64, uint64x2_t, int64x2_t) WITH(vqshluq_n_s16, int16x8_t, a, 3) WITH(vshrn_n_u64, uint64x2_t, a, 32)
WITH(vrshrn_n_s16, int16x8_t, a, 8) WITH(vqshrn_n_u32, uint32x4_t, a, 9) WITH(vqrshrn_n_s64, int64x2_t, a, 30)
WITH(vqshrun_n_s16, int16x8_t, a, 4) WITH(vqrshrun_n_s32, int32x4_t, a, 16) WITH(vshll_n_u8, uint8x8_t, a, 3)
UNARY(vmovn_u64, uint64x2_t) UNARY(vqmovn_s16, int16x8_t) UNARY(vqmovn_u32, uint32x4_t) UNARY(vqmovun_s64, int64x2_t)
BINARY(vaddhn_s32, int32x4_t, int32x4_t) BINARY(vraddhn_u16, uint16x8_t, uint16x8_t)
BINARY(vrsubhn_s64, int64x2_t, int64x2_t) BINARY(vqadd_s64, int64x1_t, int64x1_t) UNARY(vpaddl_u32, uint32x2_t)
BINARY(vshl_u64, uint64x1_t, int64x1_t) WITH(vshr_n_s64, int64x1_t, a, 33) WITH(vextq_u64, uint64x2_t, a, b, 1)
UNARY(vqabsq_s8, int8x16_t) UNARY(vqneg_s16, int16x4_t) UNARY(vabsq_s32, int32x4_t) UNARY(vclsq_s16, int16x8_t)
UNARY(vcntq_u8, uint8x16_t) UNARY(vrev16_u8, uint8x8_t) UNARY(vrev32q_u16, uint16x8_t) UNARY(vrecpe_u32, uint32x2_t)
UNARY(vrsqrteq_u32, uint32x4_t) BINARY(vmulq_p8, poly8x16_t, poly8x16_t) BINARY(vmull_p8, poly8x8_t, poly8x8_t)
TERNARY(vbslq_s32, uint32x4_t, int32x4_t)

BINARY(vqdmulhq_s16, int16x8_t, int16x8_t) BINARY(vqrdmulh_s32, int32x2_t, int32x2_t)
BINARY(vqdmull_s16, int16x4_t, int16x4_t) TERNARY(vqdmlal_s32, int64x2_t, int32x2_t)
TEST(vmulq_lane_s16, int16x8_t, int16x4_t, vmulq_lane_s16(a, b, 3))
TEST(vmlal_lane_u32, uint64x2_t, uint32x2_t, vmlal_lane_u32(a, b, c, 1))
TEST(vqrdmulhq_lane_s16, int16x8_t, int16x4_t, vqrdmulhq_lane_s16(a, b, 2))
WITH(vqdmull_lane_s32, int32x2_t, a, b, 1)

BINARY(vtbl1_u8, uint8x8_t, uint8x8_t) TEST(vtbl2_u8, uint8x8x2_t, uint8x8_t, vtbl2_u8(a, b & 31))
TEST(vtbl3_u8, uint8x8x3_t, uint8x8_t, vtbl3_u8(a, b & 31)) TEST(vtbl4_u8, uint8x8x4_t, uint8x8_t, vtbl4_u8(a, b & 63))
WITH(vtbx1_u8, uint8x8_t, a, b, c & 15) TEST(vtbx2_u8, uint8x8x2_t, uint8x8_t, vtbx2_u8(c, a, b & 31))
TEST(vtbx4_u8, uint8x8x4_t, uint8x8_t, vtbx4_u8(c, a, b & 63))

#define FLOATS(name) BINARY(name##_f32, float32x2_t, float32x2_t) BINARY(name##q_f32, float32x4_t, float32x4_t)
FLOATS(vadd) FLOATS(vmul) FLOATS(vabd) FLOATS(vmax) FLOATS(vmin) FLOATS(vrecps) FLOATS(vrsqrts) FLOATS(vcage)
FLOATS(vcalt) FLOATS(vcge) FLOATS(vclt)
BINARY(vpadd_f32, float32x2_t, float32x2_t) BINARY(vpmax_f32, float32x2_t, float32x2_t)
BINARY(vpmin_f32, float32x2_t, float32x2_t) TERNARY(vmlsq_f32, float32x4_t, float32x4_t)
TERNARY(vfmaq_f32, float32x4_t, float32x4_t) UNARY(vrecpeq_f32, float32x4_t) UNARY(vrsqrte_f32, float32x2_t)
UNARY(vabsq_f32, float32x4_t) UNARY(vcvtq_f32_u32, uint32x4_t) UNARY(vcvt_s32_f32, float32x2_t)
WITH(vcvtq_n_f32_s32, int32x4_t, a, 7) WITH(vcvt_n_u32_f32, float32x2_t, a, 32) UNARY(vcvt_f16_f32, float32x4_t)
UNARY(vcvt_f32_f16, float16x4_t) WITH(vmulq_n_f32, float32x4_t, a, b[2])
TEST(vmlaq_lane_f32, float32x4_t, float32x4_t, vmlaq_lane_f32(a, b, vget_high_f32(c), 1))

int main(void) {
  extern const struct Case __start_cases[], __stop_cases[];
  static const uint8_t extremes[] = {0, 0, 1, 3, 0x7f, 0x80, 0xfe, 0xff};
  for (const struct Case* each = __start_cases; each != __stop_cases; ++each) {
    uint32_t state = 1, hash = 0;
    for (int round = 0; round < 16; ++round) {
      for (unsigned at = 0; at < sizeof in; ++at) {
        state = state * 1664525 + 1013904223;
        in[at / 64][at % 64] = round % 2 ? state >> 24 : extremes[state >> 29];
      }
      memset(out, 0, sizeof out);
      each->run();
      for (unsigned at = 0; at < sizeof out; ++at) hash = hash * 31 + out[at];
    }
    printf("%s %08x\n", each->name, hash);
  }
}
