; RUN: lathe opt -O3 -verify-machineinstrs %s -o %t.ll && opt -passes=verify -disable-output %t.ll && FileCheck %s < %t.ll

declare i32 @step(i32)

; CHECK-LABEL: @by_constants(
; CHECK: br i1
; CHECK-NOT: br i1
; CHECK-NOT: switch
define i32 @by_constants(i1 %c) {
  br i1 %c, label %left, label %right
left:
  %a = call i32 @step(i32 1)
  br label %join
right:
  %b = call i32 @step(i32 2)
  br label %join
join:
  %way = phi i32 [3, %left], [5, %right]
  %value = phi i32 [%a, %left], [%b, %right]
  %twice = shl i32 %value, 1
  switch i32 %way, label %done [i32 3, label %three  i32 5, label %five]
three:
  %x = call i32 @step(i32 %twice)
  br label %done
five:
  %y = call i32 @step(i32 %value)
  br label %done
done:
  ret i32 %twice
}

; CHECK-LABEL: @by_an_earlier_test(
; CHECK: br i1
; CHECK-NOT: br i1
define void @by_an_earlier_test(i32 %a, i32 %b) {
  %less = icmp slt i32 %a, %b
  br i1 %less, label %first, label %join
first:
  %x = call i32 @step(i32 1)
  br label %join
join:
  %not_less = icmp sge i32 %a, %b
  br i1 %not_less, label %second, label %done
second:
  %y = call i32 @step(i32 2)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @not_across_signedness(
; CHECK-COUNT-2: br i1
define void @not_across_signedness(i32 %a, i32 %b) {
  %less = icmp slt i32 %a, %b
  br i1 %less, label %first, label %join
first:
  %x = call i32 @step(i32 1)
  br label %join
join:
  %below = icmp ult i32 %a, %b
  br i1 %below, label %second, label %done
second:
  %y = call i32 @step(i32 2)
  br label %done
done:
  ret void
}

; The mode would change only if it had already changed.
; CHECK-LABEL: @constant_around_a_loop(
; CHECK: ret i32 1
define i32 @constant_around_a_loop() {
entry:
  br label %loop
loop:
  %mode = phi i32 [1, %entry], [%next, %latch]
  %changed = icmp ne i32 %mode, 1
  br i1 %changed, label %change, label %latch
change:
  %other = call i32 @step(i32 %mode)
  br label %latch
latch:
  %next = phi i32 [%mode, %loop], [%other, %change]
  %more = call i32 @step(i32 0)
  %again = icmp ne i32 %more, 0
  br i1 %again, label %loop, label %done
done:
  ret i32 %next
}
