// RUN: %compare %s --target=ppc64 --clang=-maltivec
// RUN: %compare %s --target=ppc64le
// altivec.h spells most of its functions with intrinsics, and differently for each byte order.

#include <altivec.h>
#include <stdio.h>

static _Alignas(16) unsigned char memory[64];

__attribute__((noinline)) static void print(vector unsigned char bytes) {
  for (int i = 0; i < 16; ++i) printf("%02x", bytes[i]);
  putchar('\n');
}
#define PRINT(value) print((vector unsigned char)(value))

__attribute__((noinline)) void integers(vector short a, vector short b, vector unsigned char order) {
  PRINT(vec_adds(a, b));
  PRINT(vec_max(a, b));
  PRINT(vec_avg(a, b));
  PRINT(vec_mule(a, b));
  PRINT(vec_mulo(a, b));
  PRINT(vec_msum(a, b, vec_unpackh(a)));
  PRINT(vec_packsu(a, b));
  PRINT(vec_perm(a, b, order));
  PRINT(vec_sld(a, b, 3));
  PRINT(vec_mergel(a, b));
  PRINT(vec_sel(a, b, vec_cmpgt(a, b)));
  PRINT(vec_rl(a, (vector unsigned short)b));
  printf("%d %d %d %d\n", vec_all_eq(a, b), vec_any_eq(a, b), vec_all_ne(a, b), vec_any_ne(a, b));
}

__attribute__((noinline)) void floats(vector float a, vector float b) {
  PRINT(vec_madd(a, b, a));
  PRINT(vec_nmsub(a, b, a));
  PRINT(vec_min(a, b));
  PRINT(vec_floor(a));
  PRINT(vec_cts(a, 3));
  PRINT(vec_ctf(vec_cts(b, 0), 2));
  printf("%d %d\n", vec_all_gt(a, b), vec_any_gt(a, b));
}

int main(void) {
  for (int i = 0; i < 64; ++i) memory[i] = i * 37 + 11;
  const vector short a = (vector short)vec_ld(0, memory);
  const vector short b = (vector short)vec_ld(21, memory);
  integers(a, b, vec_ld(32, memory));
  integers(a, a, vec_splat_u8(5));
  integers(a, vec_insert(a[2], b, 2), vec_splat_u8(-3));
  floats((vector float){1.5F, -2.25F, 100, 0}, (vector float){3, -4, 0.5F, 7});
  vec_ste((vector int)a, 4, (int*)(memory + 48));
  PRINT(vec_ld(48, memory));
}
