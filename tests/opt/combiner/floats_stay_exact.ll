; Floating-point rules and constants give the exact result unless a flag allows more.
; RUN: lathe opt -O3 %s -o - | FileCheck %s

; CHECK-LABEL: define {{.*}}@sign_chain(
; CHECK-NOT: fneg
; CHECK: @llvm.fabs
; CHECK-NOT: fneg
; CHECK: ret
define float @sign_chain(float %x) {
  %a = fneg float %x
  %b = call float @llvm.fabs(float %a)
  %c = fneg float %b
  %r = fneg float %c
  ret float %r
}

; CHECK-LABEL: define {{.*}}@constant_sign(
; CHECK: @llvm.fabs
; CHECK: fneg
define float @constant_sign(float %x) {
  %r = call float @llvm.copysign(float %x, float -2.0)
  ret float %r
}

; CHECK-LABEL: define {{.*}}@signs_of_signs(
; CHECK-NOT: fneg
; CHECK: @llvm.copysign{{.*}}(float {{%[^ ,)]+}}, float {{%[^ ,)]+}})
; CHECK-NOT: call
; CHECK: ret
define float @signs_of_signs(float %x, float %y) {
  %a = fneg float %x
  %b = call float @llvm.copysign(float 1.0, float %y)
  %r = call float @llvm.copysign(float %a, float %b)
  ret float %r
}

; CHECK-LABEL: define {{.*}}@rounded_extension(
; CHECK-NOT: =
; CHECK: ret
define float @rounded_extension(float %x) {
  %w = fpext float %x to double
  %r = fptrunc double %w to float
  ret float %r
}

; CHECK-LABEL: define {{.*}}@rounding_through_copysign(
; CHECK-NOT: fpext
; CHECK: fptrunc
; CHECK: @llvm.copysign.f32
define float @rounding_through_copysign(double %x, float %y) {
  %w = fpext float %y to double
  %c = call double @llvm.copysign(double %x, double %w)
  %r = fptrunc double %c to float
  ret float %r
}

; CHECK-LABEL: define {{.*}}@negated_difference(
; CHECK: fsub
; CHECK: fneg
define float @negated_difference(float %x, float %y) {
  %d = fsub float %x, %y
  %r = fneg float %d
  ret float %r
}

; CHECK-LABEL: define {{.*}}@negated_difference_nsz(
; CHECK: fsub
; CHECK-NOT: fneg
; CHECK: ret
define float @negated_difference_nsz(float %x, float %y) {
  %d = fsub nsz float %x, %y
  %r = fneg nsz float %d
  ret float %r
}

; CHECK-LABEL: define {{.*}}@plus_zero(
; CHECK: fadd
define float @plus_zero(float %x) {
  %r = fadd float %x, 0.0
  ret float %r
}

; CHECK-LABEL: define {{.*}}@canonical(
; CHECK: fmul
define float @canonical(float %x) {
  %r = call float @llvm.canonicalize(float %x)
  ret float %r
}

; CHECK-LABEL: define {{.*}}@folded(
; CHECK: ret i32 1051372203
define i32 @folded() {
  %a = fdiv float 1.0, 3.0
  %r = bitcast float %a to i32
  ret i32 %r
}

; CHECK-LABEL: define {{.*}}@rounded_once(
; CHECK: ret i32 1509949441
define i32 @rounded_once() {
  %a = uitofp i64 9007199791611905 to float
  %r = bitcast float %a to i32
  ret i32 %r
}

; CHECK-LABEL: define {{.*}}@subnormal_half(
; CHECK: ret i16 2
define i16 @subnormal_half() {
  %a = fptrunc double 0x3E78000000000000 to half
  %r = bitcast half %a to i16
  ret i16 %r
}

; CHECK-LABEL: define {{.*}}@saturated(
; CHECK: ret i8 -128
define i8 @saturated() {
  %r = call i8 @llvm.fptosi.sat.i8.f64(double -1000.5)
  ret i8 %r
}

; CHECK-LABEL: define {{.*}}@strict(
; CHECK: fdiv
define float @strict() strictfp {
  %r = call float @llvm.experimental.constrained.fdiv.f32(float 1.0, float 3.0, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret float %r
}
