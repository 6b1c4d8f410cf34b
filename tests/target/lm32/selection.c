// RUN: %clang -O2 -fomit-frame-pointer -S -emit-llvm %s -o %t.ll
// RUN: %lathe -mattr=+barrel-shift,+multiply,+sign-extend %t.ll -o - | FileCheck %s
// RUN: %lathe %t.ll -o - | FileCheck %s --check-prefix=REDUCED

// CHECK-LABEL: high_halves:
// CHECK:       andhi [[MASKED:r[0-9]+]], r1, 4080
// CHECK-NEXT:  orhi r1, [[MASKED]], 1
// CHECK-NEXT:  ret
unsigned high_halves(unsigned x) { return (x & 0x0ff00000) | 0x10000; }

// CHECK-LABEL: neither:
// CHECK:       nor r1,
// CHECK-NEXT:  ret
int neither(int a, int b) { return ~(a | b); }

// CHECK-LABEL: signed_byte:
// CHECK:       lb r1, (r1+-3)
// CHECK-NEXT:  ret
int signed_byte(const signed char* p) { return p[-3]; }

// CHECK-LABEL: clear:
// CHECK:       sh (r1+6), r0
// CHECK-NEXT:  ret
void clear(short* p) { p[3] = 0; }

// CHECK-LABEL: device_register:
// CHECK:       mvhi [[BASE:r[0-9]+]], 32769
// CHECK-NEXT:  lw r1, ([[BASE]]+-4)
int device_register(void) { return *(volatile int*)0x8000fffc; }

// CHECK-LABEL: is_above:
// CHECK:       cmpgui r1, r1, 40000
// CHECK-NEXT:  ret
_Bool is_above(unsigned x) { return x > 40000; }

// The caller has extended it.
// CHECK-LABEL: widen:
// CHECK-NOT:   sext
// CHECK:       ret
int widen(signed char x) { return x; }

// The early exit needs no frame, and the last call is a jump.
// CHECK-LABEL: guarded:
// CHECK-NOT:   sp
// CHECK:       r1, r0,
// CHECK:       addi sp, sp, -4
// CHECK-NEXT:  sw (sp+4), ra
// CHECK:       calli work
// CHECK:       bi work
void work(void);
void guarded(int x) {
  if (x) work(), work();
}

// newlib's strtod asks.
// CHECK-LABEL: rounding_mode:
// CHECK:       mvi r1, 1
// CHECK-NEXT:  ret
int rounding_mode(void) { return __builtin_flt_rounds(); }

// REDUCED-LABEL: times_seven:
// REDUCED-NOT:   call
// REDUCED:       ret
int times_seven(int x) { return x * 7; }

// REDUCED-LABEL: sign_bit:
// REDUCED:       cmpg r1, r0, r1
// REDUCED-NEXT:  ret
unsigned sign_bit(unsigned x) { return x >> 31; }
