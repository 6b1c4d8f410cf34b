// Bare-metal code takes nothing from the C library here but printf, whose convention is the same for hard float.
// DEFINE: %{run} = %compare %s --target=thumb -relocation-model=static --link=-Wl,--no-warn-mismatch
// RUN: %{run} --clang=--target=armv7a-none-eabi -mtriple=armv7a-none-eabi --clang=-marm --clang=-mfloat-abi=soft \
// RUN:   --clang=-mno-unaligned-access
// RUN: %{run} --clang=--target=thumbv7a-none-eabi -mtriple=thumbv7a-none-eabi --clang=-mfloat-abi=softfp \
// RUN:   --clang=-fstack-protector-all

// RUN: clang --target=arm-none-eabi -mcpu=cortex-m3 -O2 -c -emit-llvm %s -o %t.bc
// RUN: lathe -O2 -verify-machineinstrs -relocation-model=static %t.bc -o - | FileCheck %s --implicit-check-not=vmov
// CHECK-DAG: __aeabi_dadd
// CHECK-DAG: __aeabi_fmul
// CHECK-DAG: __aeabi_d2lz
// CHECK-DAG: __aeabi_uldivmod

int printf(const char *, ...);

struct __attribute__((packed)) Packed {
  char tag;
  int word;
  double real;
  short half;
};

#define EACH_OPERATION(Type)                                                                             \
  __attribute__((noinline)) Type with_##Type(int skipped, Type a, Type b) {                              \
    printf("%a %a %a %a %a ", (double)(a + b), (double)(a - b), (double)(a * b), (double)-a, (double)b); \
    printf("%d%d%d%d%d%d%d ", a == b, a != b, a < b, a <= b, a > b, a >= b, __builtin_isunordered(a, b)); \
    if (a >= 0 && a < 1e9) printf("%d %u %lld %llu ", (int)-a, (unsigned)a, (long long)-a, (unsigned long long)a); \
    return b == 0 ? skipped : a / b;                                                                     \
  }
EACH_OPERATION(float)
EACH_OPERATION(double)

__attribute__((noinline)) void with_integers(long long a, long long b) {
  const unsigned long long x = a, y = b;
  printf("%lld %lld %llu %llu ", a / b, a % b, x / y, x % y);
  printf("%d %d %u %u ", (int)a / (int)b, (int)a % (int)b, (unsigned)a / (unsigned)b, (unsigned)a % (unsigned)b);
  printf("%a %a %a %a %a %a\n", (double)a, (double)x, (double)(float)a, (double)(float)x, (double)(int)a,
         (double)(float)(unsigned)a);
}

__attribute__((noinline)) void update(struct Packed *packed) {
  packed->real += packed->word;
  packed->word -= packed->half;
  packed->half *= 3;
}

volatile double reals[] = {0, -2.5, 123456789.75, 1e30};
volatile long long integers[] = {7, -3, 0x123456789abcdef, -0x7fffffffffff0001};
struct Packed packed = {1, 0x12345678, 0.5, -1234};

int main(void) {
  for (int i = 0; i < 4; ++i) {
    for (int j = 0; j < 4; ++j) {
      printf("%a\n", (double)with_float(i, reals[i], reals[j]));
      printf("%a\n", with_double(j, reals[i], reals[j]));
      with_integers(integers[i], integers[j]);
    }
  }
  update(&packed);
  printf("%x %a %d\n", packed.word, packed.real, packed.half);
}
