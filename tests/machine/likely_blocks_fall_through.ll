; RUN: lathe -O2 -verify-machineinstrs -mtriple=x86_64-linux-gnu %s -o - | FileCheck %s

declare void @seldom()
declare void @mostly()
declare i1 @more()

; CHECK-LABEL: weighted:
; CHECK: mostly
; CHECK: seldom
define void @weighted(i1 %c) {
  br i1 %c, label %rare, label %common, !prof !0
rare:
  call void @seldom()
  ret void
common:
  call void @mostly()
  ret void
}

; The test moves below the body, so that each trip takes one branch.
; CHECK-LABEL: rotated:
; CHECK: jmp
; CHECK: mostly
; CHECK-NOT: jmp
; CHECK: more
; CHECK-NOT: jmp
; CHECK: ret
define void @rotated() {
  br label %test
test:
  %c = call i1 @more()
  br i1 %c, label %body, label %done
body:
  call void @mostly()
  br label %test
done:
  ret void
}

!0 = !{!"branch_weights", i32 1, i32 2000}
