; More values cross the call than there are callee-saved registers, but the loop's own path stays in registers.
; RUN: lathe -O2 -verify-machineinstrs -mtriple=x86_64-linux-gnu %s -o - | FileCheck %s

declare void @report() cold

; CHECK-LABEL: sums:
; CHECK: .p2align
; CHECK-NOT: (%rsp)
; CHECK: ret
; CHECK: (%rsp)
; CHECK: call
define i64 @sums(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %latch]
  %a = phi i64 [0, %entry], [%a1, %latch]
  %b = phi i64 [1, %entry], [%b1, %latch]
  %c = phi i64 [2, %entry], [%c1, %latch]
  %d = phi i64 [3, %entry], [%d1, %latch]
  %e = phi i64 [4, %entry], [%e1, %latch]
  %f = phi i64 [5, %entry], [%f1, %latch]
  %at = getelementptr i64, ptr %p, i64 %i
  %x = load i64, ptr %at
  %a1 = add i64 %a, %x
  %b1 = xor i64 %b, %a1
  %c1 = add i64 %c, %b1
  %d1 = xor i64 %d, %c1
  %e1 = add i64 %e, %d1
  %f1 = xor i64 %f, %e1
  %odd = icmp eq i64 %x, 12345
  br i1 %odd, label %rare, label %latch, !prof !0
rare:
  call void @report()
  br label %latch
latch:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i64 %f1
}

!0 = !{!"branch_weights", i32 1, i32 100000}
