; Selection folds an extension into its load, so no rule may part them.
; RUN: lathe -O3 -mtriple=x86_64-linux-gnu %s -o - | FileCheck %s

; CHECK-LABEL: two_bytes:
; CHECK: movzbl (
; CHECK: movzbl (
; CHECK-NOT: movzbl
; CHECK: ret
define i32 @two_bytes(ptr %p, ptr %q) {
  %a = load i8, ptr %p
  %b = load i8, ptr %q
  %x = zext i8 %a to i32
  %y = zext i8 %b to i32
  %r = or i32 %x, %y
  ret i32 %r
}

; CHECK-LABEL: extended_twice:
; CHECK: movswq (%rdi), %rax
; CHECK-NEXT: ret
define i64 @extended_twice(ptr %p) {
  %a = load i16, ptr %p
  %w = sext i16 %a to i32
  %r = sext i32 %w to i64
  ret i64 %r
}
