; RUN: lathe -O2 -print-after=place %s -o /dev/null 2>&1 | FileCheck %s

declare void @use(i32)

; CHECK-LABEL: define {{.*}}@hoists(
; CHECK: mul i32
; CHECK: phi
; CHECK: sdiv i32
define void @hoists(i32 %a, i32 %b, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %product = mul i32 %a, %b
  call void @use(i32 %product)
  %may_trap = sdiv i32 %a, %b
  call void @use(i32 %may_trap)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@sinks(
; CHECK-NOT: xor
; CHECK: br i1
; CHECK: mul i32
define void @sinks(i32 %a, i32 %b, i1 %c) {
  %product = mul i32 %a, %b
  %dead = xor i32 %a, %b
  br i1 %c, label %rare, label %done
rare:
  call void @use(i32 %product)
  br label %done
done:
  ret void
}

; The exit needs the counter's old value, so the step waits for the back edge.
; CHECK-LABEL: define {{.*}}@searches(
; CHECK: br i1
; CHECK: add i64
define i64 @searches(ptr %text) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %next = add i64 %i, 1
  %at = getelementptr i8, ptr %text, i64 %i
  %c = load i8, ptr %at
  %more = icmp ne i8 %c, 0
  br i1 %more, label %loop, label %done
done:
  ret i64 %i
}
