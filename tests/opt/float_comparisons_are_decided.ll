; RUN: lathe opt -O2 %s | FileCheck %s

declare void @never()
declare void @maybe()

; CHECK-LABEL: @by_operands(
; CHECK-NOT:   fcmp
; CHECK:       ret i1 false
define i1 @by_operands(double %x, float %y) {
  %size = call double @llvm.fabs.f64(double %x)
  %a = fcmp olt double %size, 0.0
  %b = fcmp ogt float %y, 0x7FF0000000000000
  %c = fcmp ole double 0x7FF8000000000000, %x
  %d = fcmp ogt double 0xFFF0000000000000, %x
  %e = fcmp one double %x, %x
  %ab = or i1 %a, %b
  %cd = or i1 %c, %d
  %abcd = or i1 %ab, %cd
  %any = or i1 %abcd, %e
  ret i1 %any
}

; A NaN, an infinity or a zero would tell each of these from a constant.
; CHECK-LABEL:   @open(
; CHECK-COUNT-4: fcmp
define void @open(double %x, ptr %out) {
  %size = call double @llvm.fabs.f64(double %x)
  %a = fcmp oge double %size, 0.0
  %b = fcmp ole double %size, 0.0
  %c = fcmp olt double %x, 0x7FF0000000000000
  %d = fcmp oeq double %x, %x
  store volatile i1 %a, ptr %out
  store volatile i1 %b, ptr %out
  store volatile i1 %c, ptr %out
  store volatile i1 %d, ptr %out
  ret void
}

; CHECK-LABEL: @by_branches(
; CHECK-NOT:   @never
; CHECK:       call void @maybe
; CHECK-NOT:   @never
; CHECK:       {{^}}}
define void @by_branches(float %x, float %y) {
  %less = fcmp olt float %x, %y
  br i1 %less, label %below, label %other
below:
  %greater = fcmp olt float %y, %x
  br i1 %greater, label %wrong, label %done
other:
  %ordered = fcmp oge float %x, %y
  br i1 %ordered, label %done, label %unordered
unordered:
  call void @maybe()
  ret void
wrong:
  call void @never()
  ret void
done:
  ret void
}
