// RUN: clang --target=armv7a-linux-gnueabihf -O2 -c -emit-llvm %s -o %t.bc
// RUN: lathe -O2 -verify-machineinstrs -relocation-model=static %t.bc -o - | grep -v '^.[.]' | FileCheck %s

typedef unsigned long long u64;

// CHECK-LABEL: shifted:
// CHECK-NEXT: add r0, r0, r1, lsl #3
int shifted(int a, int b) { return a + b * 8; }

// CHECK-LABEL: inverted_immediate:
// CHECK-NEXT: bic r0, r0, #4080
int inverted_immediate(int a) { return a & ~0xff0; }

// CHECK-LABEL: indexed:
// CHECK-NEXT: ldr r0, [r0, r1, lsl #2]
int indexed(int *p, int i) { return p[i]; }

// CHECK-LABEL: conditional:
// CHECK-NEXT: cmp r1, r2
// CHECK-NEXT: addlt r0, r0, #5
int conditional(int a, int b, int c) { return b < c ? a + 5 : a; }

// CHECK-LABEL: extract:
// CHECK-NEXT: ubfx r0, r0, #5, #11
unsigned extract(unsigned a) { return a >> 5 & 0x7ff; }

// CHECK-LABEL: insert:
// CHECK-NEXT: bfi r0, r1, #4, #10
unsigned insert(unsigned a, unsigned b) { return (a & ~0x3ff0) | (b & 0x3ff) << 4; }

// CHECK-LABEL: trailing_zeros:
// CHECK-NEXT: rbit [[REVERSED:r[0-9]]], r0
// CHECK-NEXT: clz r0, [[REVERSED]]
int trailing_zeros(unsigned a) { return __builtin_ctz(a); }

// CHECK-LABEL: swapped:
// CHECK-NEXT: rev r0, r0
unsigned swapped(unsigned a) { return __builtin_bswap32(a); }

// CHECK-LABEL: big_endian:
// CHECK-NEXT: ldr [[WORD:r[0-9]]], [r0]
// CHECK-NEXT: rev r0, [[WORD]]
unsigned big_endian(unsigned char *p) { return (unsigned)p[0] << 24 | p[1] << 16 | p[2] << 8 | p[3]; }

// CHECK-LABEL: extend_and_add:
// CHECK-NEXT: sxtah r0, r0, r1
int extend_and_add(int a, int b) { return a + (short)b; }

// CHECK-LABEL: accumulate:
// CHECK-NEXT: mla r0, r{{[12]}}, r{{[12]}}, r0
int accumulate(int a, int b, int c) { return a + b * c; }

// CHECK-LABEL: long_sum:
// CHECK-NEXT: adds r0,
// CHECK-NEXT: adc r1,
u64 long_sum(u64 a, u64 b) { return a + b; }

// CHECK-LABEL: long_difference:
// CHECK-NEXT: subs r0, r0, r2
// CHECK-NEXT: sbc r1, r1, r3
u64 long_difference(u64 a, u64 b) { return a - b; }

// CHECK-LABEL: long_less:
// CHECK-NEXT: cmp r0, r2
// CHECK-NEXT: sbcs
int long_less(long long a, long long b) { return a < b; }

// CHECK-LABEL: long_product:
// CHECK-NEXT: smull r0, r1,
long long long_product(int a, int b) { return (long long)a * b; }

// CHECK-LABEL: long_accumulate:
// CHECK-NEXT: umlal r0, r1,
u64 long_accumulate(u64 a, unsigned b, unsigned c) { return a + (u64)b * c; }

// CHECK-LABEL: long_store:
// CHECK-NEXT: strd r2, r3, [r0, #8]
void long_store(u64 *p, u64 a) { p[1] = a; }

// CHECK-LABEL: wide_constant:
// CHECK-NEXT: movw r0, #22136
// CHECK-NEXT: movt r0, #4660
int wide_constant(void) { return 0x12345678; }

// CHECK-LABEL: double_bits:
// CHECK-NEXT: vmov r0, r1, d0
u64 double_bits(double a) { return (union { double real; u64 bits; }){a}.bits; }

// CHECK-LABEL: back_filled:
// CHECK-NEXT: vadd.f32 s0, s0, s1
float back_filled(float a, double b, float c) { return a + c; }

// CHECK-LABEL: released:
// CHECK-NEXT: dmb ish
// CHECK-NEXT: str r1, [r0]
// CHECK-NEXT: bx lr
void released(int *p, int a) { __atomic_store_n(p, a, __ATOMIC_RELEASE); }

// CHECK-LABEL: long_atomic_load:
// CHECK-NOT: strexd
// CHECK: ldrexd
// CHECK-NOT: strexd
u64 long_atomic_load(const u64 *p) { return __atomic_load_n(p, __ATOMIC_RELAXED); }

// CHECK-LABEL: tail_call:
// CHECK-NEXT: b elsewhere
int elsewhere(int);
int tail_call(int a) { return elsewhere(a); }
