; RUN: lathe opt -O2 -verify-machineinstrs %s -o %t.ll && opt -passes=verify -disable-output %t.ll && FileCheck %s < %t.ll

declare void @unknown()
declare void @fill(ptr captures(none))
declare void @may_unwind() memory(none)

; CHECK-LABEL: @past_another_field(
; CHECK-NOT: load
; CHECK: ret i32 7
define i32 @past_another_field(ptr %p) {
  store i32 7, ptr %p
  %next = getelementptr i8, ptr %p, i64 4
  store i32 8, ptr %next
  %r = load i32, ptr %p
  ret i32 %r
}

; CHECK-LABEL: @past_an_overlap(
; CHECK: load
define i32 @past_an_overlap(ptr %p) {
  store i32 7, ptr %p
  %last = getelementptr i8, ptr %p, i64 3
  store i8 8, ptr %last
  %r = load i32, ptr %p
  ret i32 %r
}

; CHECK-LABEL: @past_any_pointer(
; CHECK: load
define i32 @past_any_pointer(ptr %p, ptr %q) {
  store i32 7, ptr %p
  store i32 8, ptr %q
  %r = load i32, ptr %p
  ret i32 %r
}

; CHECK-LABEL: @past_noalias(
; CHECK: ret i32 7
define i32 @past_noalias(ptr noalias %p, ptr %q) {
  store i32 7, ptr %p
  store i32 8, ptr %q
  call void @unknown()
  %r = load i32, ptr %p
  ret i32 %r
}

; CHECK-LABEL: @past_acquire(
; CHECK: load atomic
; CHECK: load i32
define i32 @past_acquire(ptr %p, ptr %flag) {
  %a = load i32, ptr %p
  %f = load atomic i8, ptr %flag acquire, align 1
  %b = load i32, ptr %p
  %r = sub i32 %a, %b
  ret i32 %r
}

; CHECK-LABEL: @from_both_sides(
; CHECK-NOT: load
; CHECK: phi i32
define i32 @from_both_sides(ptr %p, i1 %c) {
  br i1 %c, label %left, label %right
left:
  call void @unknown()
  store i32 1, ptr %p
  br label %join
right:
  store i32 2, ptr %p
  br label %join
join:
  %r = load i32, ptr %p
  ret i32 %r
}

; CHECK-LABEL: @overwritten(
; CHECK-NOT: store i32 1
; CHECK: store i64 2
define void @overwritten(ptr %p) {
  store i32 1, ptr %p
  store i64 2, ptr %p
  ret void
}

; CHECK-LABEL: @seen_by_a_handler(
; CHECK: store i32 1
define void @seen_by_a_handler(ptr %p) {
  store i32 1, ptr %p
  call void @may_unwind()
  store i32 2, ptr %p
  ret void
}

; CHECK-LABEL: @end_of_a_slot(
; CHECK: store i32 1
; CHECK-NOT: store
; CHECK: ret
define void @end_of_a_slot() {
  %slot = alloca i32
  store i32 1, ptr %slot
  call void @fill(ptr %slot)
  store i32 2, ptr %slot
  ret void
}

; Each trip overwrites the next element, not the one that the last trip wrote.
; CHECK-LABEL: @another_trip(
; CHECK-COUNT-2: store i32
define void @another_trip(ptr %start, ptr %end) {
entry:
  br label %loop
loop:
  %p = phi ptr [%start, %entry], [%next, %loop]
  store i32 1, ptr %p
  %seen = load volatile i32, ptr %start
  store i32 2, ptr %p
  %next = getelementptr i8, ptr %p, i64 4
  %again = icmp ne ptr %next, %end
  br i1 %again, label %loop, label %done
done:
  ret void
}
