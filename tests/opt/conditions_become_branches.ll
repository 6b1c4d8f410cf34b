; RUN: lathe opt -O2 %s -o - | FileCheck %s

declare void @work()
declare i32 @next(i32)

; CHECK-LABEL: define {{.*}}@both(
; CHECK: br i1
; CHECK: br i1
; CHECK: call void @work
define void @both(i32 %a, i32 %b) {
  %x = icmp slt i32 %a, 7
  %y = icmp ugt i32 %b, 9
  %c = select i1 %x, i1 %y, i1 false
  br i1 %c, label %yes, label %no
yes:
  call void @work()
  ret void
no:
  ret void
}

; A condition that is also used as a value stays whole.
; CHECK-LABEL: define {{.*}}@shared(
; CHECK: br i1
; CHECK-NOT: br i1
; CHECK: {{^[}]}}
define i1 @shared(i32 %a, i32 %b) {
  %x = icmp slt i32 %a, 7
  %y = icmp ugt i32 %b, 9
  %c = or i1 %x, %y
  br i1 %c, label %yes, label %no
yes:
  call void @work()
  br label %no
no:
  ret i1 %c
}

; CHECK-LABEL: define {{.*}}@tail(
; CHECK: [[RESULT:%.*]] = tail call i32 @next
; CHECK-NEXT: ret i32 [[RESULT]]
define i32 @tail(i1 %c, i32 %a) {
entry:
  br i1 %c, label %call, label %done
call:
  %r = tail call i32 @next(i32 %a)
  br label %done
done:
  %v = phi i32 [0, %entry], [%r, %call]
  ret i32 %v
}
