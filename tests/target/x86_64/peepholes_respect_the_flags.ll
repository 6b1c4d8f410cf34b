; RUN: lathe -O2 -verify-machineinstrs %s -o - | FileCheck %s

; CHECK-LABEL: zero_is_an_xor:
; CHECK: xorl %eax, %eax
define i32 @zero_is_an_xor() {
  ret i32 0
}

; CHECK-LABEL: counting_down_needs_no_test:
; CHECK: decq
; CHECK-NEXT: jne
define void @counting_down_needs_no_test(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ %n, %entry ], [ %next, %loop ]
  store volatile i8 1, ptr %p
  %next = add i64 %i, -1
  %done = icmp eq i64 %next, 0
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; An addition may overflow, so its flags do not say whether the sum is greater than zero.
; CHECK-LABEL: signed_order_needs_its_test:
; CHECK: test
; CHECK: setg
define i1 @signed_order_needs_its_test(i32 %a, i32 %b) {
  %sum = add i32 %a, %b
  %positive = icmp sgt i32 %sum, 0
  ret i1 %positive
}

; CHECK-LABEL: carry_needs_a_real_addition:
; CHECK-NOT: {{inc|lea}}
; CHECK: retq
define { i64, i1 } @carry_needs_a_real_addition(i64 %a) {
  %sum = call { i64, i1 } @llvm.uadd.with.overflow(i64 %a, i64 1)
  ret { i64, i1 } %sum
}

; CHECK-LABEL: no_jump_to_a_return:
; CHECK-NOT: jmp
; CHECK: .size
define void @no_jump_to_a_return(i1 zeroext %which, ptr %p) {
  br i1 %which, label %one, label %other
one:
  store volatile i8 1, ptr %p
  br label %exit
other:
  store volatile i16 2, ptr %p
  br label %exit
exit:
  ret void
}
