// The intrinsics behind <immintrin.h> give what llc's code gives. Each group runs if the host has its features.
// RUN: %compare %s

#include <stdio.h>
#include <x86intrin.h>

static _Alignas(32) unsigned char data[256];
static _Alignas(32) float floats[16] = {1.5f, -2.5f, 3e10f, 0.25f, 7, -0.0f, 9.75f, 100, 1.5f, 4, -8, 1e-3f, 2, 3, 5, 6};
static _Alignas(32) double doubles[8] = {2.5, -1e12, 0.1, 7, 2.5, 3, -4.5, 1e-9};
static volatile int three = 3;

static __attribute__((noinline)) void show(const char* name, const void* value, unsigned size) {
  printf("%s:", name);
  for (unsigned i = 0; i < size; ++i) printf(" %02x", ((const unsigned char*)value)[i]);
  printf("\n");
}

// clang-format off
#define SHOW(expression) do { __auto_type value = expression; show(#expression, &value, sizeof value); } while (0)
#define WITH(features) static __attribute__((noinline, target(features))) void
#define NARROW_INPUTS \
  __m128i a = *(__m128i*)data, b = *(__m128i*)(data + 32), count = _mm_cvtsi32_si128(three); \
  __m128 f = _mm_load_ps(floats), g = _mm_load_ps(floats + 8); \
  __m128d d = _mm_load_pd(doubles), e = _mm_load_pd(doubles + 4)
#define WIDE_INPUTS \
  __m256i A = *(__m256i*)data, B = *(__m256i*)(data + 32); \
  __m256 F = _mm256_load_ps(floats), G = _mm256_load_ps(floats + 8); \
  __m256d D = _mm256_load_pd(doubles), E = _mm256_load_pd(doubles + 4)
#define INTEGERS(name) SHOW(_mm_##name(a, b)); SHOW(_mm256_##name(A, B))
#define FLOATS(name) \
  SHOW(_mm_##name##_ps(f, g)); SHOW(_mm_##name##_pd(d, e)); SHOW(_mm256_##name##_ps(F, G)); SHOW(_mm256_##name##_pd(D, E))
#define SCALARS(name) \
  SHOW(_mm_##name##_ss(f, g)); SHOW(_mm_##name##_sd(d, e)); SHOW(_mm_##name##_ss(nan, g)); SHOW(_mm_##name##_ss(f, -g))
#define SHIFTS(name, lanes) \
  SHOW(_mm_##name##_##lanes(a, count)); SHOW(_mm_##name##i_##lanes(a, three)); SHOW(_mm_##name##i_##lanes(a, three * 99)); \
  SHOW(_mm256_##name##_##lanes(A, count)); SHOW(_mm256_##name##i_##lanes(A, three)); SHOW(_mm256_##name##i_##lanes(A, 300))
#define TESTS(name) \
  SHOW(_mm_##name##_si128(a, b)); SHOW(_mm_##name##_si128(a, ~a)); SHOW(_mm256_##name##_si256(A, A)); \
  SHOW(_mm_##name##_ps(f, g)); SHOW(_mm256_##name##_pd(D, E))
#define STRINGS(name) SHOW(_mm_cmpi##name(a, b, 4)); SHOW(_mm_cmpe##name(a, 5, b, three, 4))

WITH("sse2") baseline(void) {
  NARROW_INPUTS;
  __m128 nan = _mm_set1_ps(__builtin_nanf(""));
  SCALARS(min); SCALARS(max); SCALARS(cmplt); SCALARS(cmpneq); SCALARS(cmpunord); SCALARS(comieq); SCALARS(comineq);
  SCALARS(comilt); SCALARS(comile); SCALARS(comigt); SCALARS(comige); SCALARS(ucomieq); SCALARS(ucomineq);
  SCALARS(ucomilt);
  SHOW(_mm_rcp_ps(f)); SHOW(_mm_rsqrt_ps(g)); SHOW(_mm_rcp_ss(f)); SHOW(_mm_rsqrt_ss(f)); SHOW(_mm_sqrt_ss(f));
  SHOW(_mm_cvtss_si32(f)); SHOW(_mm_cvttss_si64(f)); SHOW(_mm_cvtsd_si64(d)); SHOW(_mm_cvttsd_si32(d));
  SHOW(_mm_cvtps_epi32(f)); SHOW(_mm_cvttps_epi32(f)); SHOW(_mm_cvtpd_epi32(d)); SHOW(_mm_cvttpd_epi32(d));
  SHOW(_mm_cvtpd_ps(d)); SHOW(_mm_cvtsd_ss(f, d)); SHOW(_mm_cvtps_pd(f)); SHOW(_mm_movemask_ps(f));
  SHOW(_mm_movemask_pd(d)); SHOW(_mm_movemask_epi8(a)); SHOW(_mm_madd_epi16(a, b)); SHOW(_mm_packus_epi16(a, b));
  SHOW(_mm_sra_epi32(a, count)); SHOW(_mm_slli_si128(a, 3));
  SHOW(_mm_add_pi16(_mm_movepi64_pi64(a), _mm_movepi64_pi64(b)));
  _mm_maskmoveu_si128(a, b, (char*)data + 128);
  _mm_stream_si128((__m128i*)(data + 144), a);
  _mm_sfence(), _mm_lfence(), _mm_mfence(), _mm_pause(), _mm_clflush(data);
  show("stored", data + 128, 32);
  _MM_SET_ROUNDING_MODE(_MM_ROUND_UP);
  SHOW(_MM_GET_ROUNDING_MODE());
  _MM_SET_ROUNDING_MODE(_MM_ROUND_NEAREST);
  unsigned long long sum;
  unsigned difference, processor;
  SHOW(_addcarry_u64(three, -4, three, &sum)); SHOW(sum); SHOW(_subborrow_u32(three - 3, 2, three, &difference));
  SHOW(difference); SHOW(__rdtsc() != 0); SHOW(__rdtscp(&processor) != 0);
}

WITH("avx2,fma,f16c") wide(void) {
  NARROW_INPUTS;
  WIDE_INPUTS;
  INTEGERS(packs_epi16); INTEGERS(packs_epi32); INTEGERS(packus_epi16); INTEGERS(packus_epi32); INTEGERS(madd_epi16);
  INTEGERS(mulhi_epi16); INTEGERS(mulhi_epu16); INTEGERS(avg_epu8); INTEGERS(avg_epu16); INTEGERS(sad_epu8);
  INTEGERS(hadd_epi16); INTEGERS(hadd_epi32); INTEGERS(hadds_epi16); INTEGERS(hsub_epi16); INTEGERS(hsub_epi32);
  INTEGERS(hsubs_epi16); INTEGERS(maddubs_epi16); INTEGERS(mulhrs_epi16); INTEGERS(shuffle_epi8); INTEGERS(sign_epi8);
  INTEGERS(sign_epi16); INTEGERS(sign_epi32); INTEGERS(mul_epu32); INTEGERS(mul_epi32); INTEGERS(sllv_epi32);
  INTEGERS(sllv_epi64); INTEGERS(srlv_epi32); INTEGERS(srlv_epi64); INTEGERS(srav_epi32);
  FLOATS(min); FLOATS(max); FLOATS(addsub); FLOATS(hadd); FLOATS(hsub);
  SHIFTS(sll, epi16); SHIFTS(sll, epi32); SHIFTS(sll, epi64); SHIFTS(srl, epi16); SHIFTS(srl, epi32);
  SHIFTS(srl, epi64); SHIFTS(sra, epi16); SHIFTS(sra, epi32);
  TESTS(testz); TESTS(testc); TESTS(testnzc);
  STRINGS(strm); STRINGS(stri); STRINGS(stra); STRINGS(strc); STRINGS(stro); STRINGS(strs); STRINGS(strz);
  SHOW(_mm_round_ps(f, 9)); SHOW(_mm_round_sd(d, e, 10)); SHOW(_mm256_round_pd(D, 8)); SHOW(_mm_dp_ps(f, g, 0xf1));
  SHOW(_mm_dp_pd(d, e, 0x31)); SHOW(_mm256_dp_ps(F, G, 0x7f)); SHOW(_mm_insert_ps(f, g, 0x92));
  SHOW(_mm_blendv_ps(f, g, (__m128)a)); SHOW(_mm256_blendv_pd(D, E, (__m256d)A)); SHOW(_mm256_blendv_epi8(A, B, A));
  SHOW(_mm256_mpsadbw_epu8(A, B, 5)); SHOW(_mm_minpos_epu16(a)); SHOW(_mm256_cmp_ps(F, G, _CMP_GE_OQ));
  SHOW(_mm256_rcp_ps(F)); SHOW(_mm256_cvtps_epi32(F)); SHOW(_mm256_cvttpd_epi32(D)); SHOW(_mm256_cvtpd_ps(D));
  SHOW(_mm256_movemask_ps(F)); SHOW(_mm256_movemask_epi8(A)); SHOW(_mm_permutevar_ps(f, a));
  SHOW(_mm256_permutevar_pd(D, A)); SHOW(_mm256_permutevar8x32_epi32(A, B)); SHOW(_mm256_permutevar8x32_ps(F, B));
  SHOW(_mm256_lddqu_si256((__m256i*)(data + 1))); SHOW(_mm256_fmaddsub_ps(F, G, F)); SHOW(_mm_fnmsub_pd(d, e, d));
  SHOW(_mm_fmadd_ss(f, g, f)); SHOW(_mm256_cvtps_ph(F, 0)); SHOW(_mm_cvtph_ps(_mm_cvtps_ph(f, 0)));
  SHOW(_mm256_maskload_ps(floats, A)); SHOW(_mm_maskload_epi64((long long*)data, b));
  SHOW(_mm256_i32gather_epi32((int*)data, A & _mm256_set1_epi32(31), 4)); SHOW(_mm256_i64gather_ps(floats, A & 7, 4));
  SHOW(_mm_mask_i32gather_pd(d, doubles, a & _mm_set1_epi32(7), (__m128d)b, 8)); SHOW(_mm_crc32_u8(three, data[1]));
  SHOW(_mm_crc32_u16(three, data[2] * 99)); SHOW(_mm_crc32_u32(three, a[0])); SHOW(_mm_crc32_u64(three, a[1]));
  SHOW(_xgetbv(0) & 6);
  _mm256_maskstore_epi32((int*)(data + 128), A, B);
  _mm256_zeroall();
  show("stored", data + 128, 32);
  SHOW(A);
}

WITH("bmi,bmi2,aes,pclmul,rdrnd") bits(void) {
  __m128i a = *(__m128i*)data, b = *(__m128i*)(data + 32);
  unsigned long long random;
  SHOW(_pdep_u32(a[0], b[0])); SHOW(_pext_u64(a[0], b[0])); SHOW(_bzhi_u64(a[1], three));
  SHOW(_bextr_u32(a[1], three, 9)); SHOW(_mm_aesenc_si128(a, b)); SHOW(_mm_aesenclast_si128(a, b));
  SHOW(_mm_aesdec_si128(a, b)); SHOW(_mm_aesdeclast_si128(a, b)); SHOW(_mm_aesimc_si128(a));
  SHOW(_mm_aeskeygenassist_si128(a, 27)); SHOW(_mm_clmulepi64_si128(a, b, 0x10)); SHOW(_rdrand64_step(&random) <= 1);
}
// clang-format on

int main(void) {
  for (unsigned i = 0; i < sizeof data; ++i) data[i] = i * i * 37 + i * 11 + three;
  baseline();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) wide();
  if (__builtin_cpu_supports("bmi2") && __builtin_cpu_supports("aes")) bits();
}
