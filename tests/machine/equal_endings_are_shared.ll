; RUN: lathe -O2 -verify-machineinstrs -mtriple=x86_64-linux-gnu %s -o - | FileCheck %s

declare void @die(i32, i32, i32) noreturn

; CHECK-LABEL: checks:
; CHECK: die
; CHECK-NOT: die
define void @checks(i32 %a, i32 %b) {
  %first = icmp eq i32 %a, 5
  br i1 %first, label %bad_a, label %next
next:
  %second = icmp eq i32 %b, 7
  br i1 %second, label %bad_b, label %good
good:
  ret void
bad_a:
  call void @die(i32 1, i32 20, i32 30)
  unreachable
bad_b:
  call void @die(i32 2, i32 20, i32 30)
  unreachable
}
