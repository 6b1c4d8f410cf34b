; RUN: lathe -O2 -verify-machineinstrs -mtriple=powerpc64le-linux-gnu %s -o - | FileCheck %s
; RUN: lathe -O2 -verify-machineinstrs -mtriple=powerpc64-linux-gnu %s -o - | FileCheck %s --check-prefix=OLD

declare void @work()

; CHECK-LABEL: choose:
; CHECK: cmpd
; CHECK: cmpld
; CHECK-NEXT: crand [[BIT:[0-9]+]],
; CHECK-NEXT: isel 3, {{[0-9]+}}, {{[0-9]+}}, [[BIT]]
; OLD: crand
; OLD-NOT: isel
; OLD: {{bt|bf}}
define i64 @choose(i64 %a, i64 %b, i64 %c, i64 %d) {
  %first = icmp slt i64 %a, %b
  %second = icmp ugt i64 %c, %d
  %both = and i1 %first, %second
  %result = select i1 %both, i64 %b, i64 %d
  ret i64 %result
}

; Two branches are shorter than moving and joining two bits.
; CHECK-LABEL: split:
; CHECK: cmpd
; CHECK-NEXT: {{bt|bf}}
; CHECK-NOT: cr{{and|or|move}}
; CHECK: cmpd
; CHECK-NEXT: {{bt|bf}}
define void @split(i64 %a, i64 %b, i64 %c, i64 %d) {
  %first = icmp slt i64 %a, %b
  %second = icmp slt i64 %c, %d
  %both = and i1 %first, %second
  br i1 %both, label %yes, label %no
yes:
  call void @work()
  br label %no
no:
  ret void
}

; They are not worth it where the outcome is a toss-up.
; CHECK-LABEL: even:
; CHECK: crand
; CHECK-NEXT: {{bt|bf}}
define void @even(i64 %a, i64 %b, i64 %c, i64 %d) {
  %first = icmp slt i64 %a, %b
  %second = icmp slt i64 %c, %d
  %both = and i1 %first, %second
  br i1 %both, label %yes, label %no, !prof !{!"branch_weights", i32 50, i32 50}
yes:
  call void @work()
  br label %no
no:
  ret void
}

; Unless the first test can spare the second some work.
; CHECK-LABEL: even_with_work:
; CHECK: cmpd
; CHECK-NEXT: {{bt|bf}}
; CHECK: mulld
define void @even_with_work(i64 %a, i64 %b, i64 %c, i64 %d) {
  %product = mul i64 %c, %d
  %first = icmp slt i64 %a, %b
  %second = icmp slt i64 %product, %d
  %both = and i1 %first, %second
  br i1 %both, label %yes, label %no, !prof !{!"branch_weights", i32 50, i32 50}
yes:
  call void @work()
  br label %no
no:
  ret void
}
