; After legalisation the rules tidy up what it split, but make only operations that the target has.
; RUN: lathe -O3 -mtriple=x86_64-linux-gnu -verify-machineinstrs -print-after=legalize %s -filetype=null 2>&1 | FileCheck %s

; CHECK-LABEL: @unpacks(
; CHECK-NOT: =
; CHECK: ret i64 %a1
define i64 @unpacks(i64 %x, i64 %y) {
  %low = zext i64 %x to i128
  %wide = zext i64 %y to i128
  %high = shl i128 %wide, 64
  %pair = or i128 %high, %low
  %top = lshr i128 %pair, 64
  %r = trunc i128 %top to i64
  ret i64 %r
}

; CHECK-LABEL: @stays_expanded(
; CHECK-NEXT: :
; CHECK-NEXT: icmp
; CHECK-NEXT: select
define i32 @stays_expanded(i32 %x, i32 %y) {
  %r = call i32 @llvm.smin.i32(i32 %x, i32 %y)
  ret i32 %r
}

declare i256 @pure(i64) memory(none) nounwind willreturn

; The result comes back in memory, so the call now writes some.
; CHECK-LABEL: @keeps_the_call(
; CHECK: call void @pure(
define i64 @keeps_the_call(i64 %x) {
  %wide = call i256 @pure(i64 %x)
  %r = trunc i256 %wide to i64
  ret i64 %r
}
