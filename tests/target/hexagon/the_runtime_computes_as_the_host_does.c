// Division, and on v60 all arithmetic on doubles, goes to runtime/hexagon.
// RUN: %cc -O1 -ffp-contract=off %s -o %t.host && %t.host > %t.expected
// RUN: clang --target=hexagon-unknown-linux-musl -mv60 -O1 -ffp-contract=off -ffreestanding -c -emit-llvm %s -o %t.bc
// RUN: lathe -O2 -verify-machineinstrs -filetype=obj %t.bc -o %t.o
// RUN: llvm-nm -u %t.o | FileCheck %s
// RUN: %python %root/tools/cross/run_on.py hexagon %t.o | diff %t.expected -
// CHECK: __hexagon_adddf3
// CHECK: __hexagon_divdf3
// CHECK: __hexagon_divdi3
// CHECK: __hexagon_muldf3
// CHECK: __hexagon_umodsi3

int printf(const char*, ...);
typedef unsigned long long Bits;
typedef union { Bits bits; double number; } Double;

static Bits state = 88172645463325252, digest;

static Bits next(void) {
  state ^= state << 13;
  state ^= state >> 7;
  return state ^= state << 17;
}

// Exponents near both ends and near 1, and fractions with long runs of zeros, which make ties.
static double any_double(void) {
  static const int exponents[] = {0, 1, 2, 53, 1000, 1022, 1023, 1024, 1076, 2045, 2046, 2047};
  const Bits exponent = exponents[next() % 12], zeros = next() % 54, sign = next() & 1;
  return (Double){sign << 63 | exponent << 52 | next() >> 12 >> zeros << zeros}.number;
}

static Bits any_integer(void) {
  const Bits shift = next() % 64;
  return next() >> shift;
}

static void mix(Bits bits) { digest = (digest ^ bits ^ digest >> 29) * 1099511628211; }
static void mix_double(double x) { mix(x != x ? 1 : (Double){.number = x}.bits); }

int main(void) {
  for (int round = 1; round <= 20000; ++round) {
    const double x = any_double(), y = any_double();
    mix_double(x + y), mix_double(x - y), mix_double(x * y), mix_double(x / y);
    volatile Bits a = any_integer(), b = any_integer() | 2;
    mix(a / b), mix(a % b), mix((unsigned)a / (unsigned)b), mix((unsigned)a % (unsigned)b);
    if ((int)b == -1) continue;
    mix((int)a / (int)b), mix((int)a % (int)b), mix((long long)-a / (long long)b), mix((long long)a % (long long)-b);
    if (round % 2000 == 0) printf("%d %llx\n", round, digest);
  }
  return 0;
}
