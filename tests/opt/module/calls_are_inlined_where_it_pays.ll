; RUN: lathe opt -O3 -verify-machineinstrs %s | FileCheck %s

declare void @work(i32)
declare void @abort() noreturn

define i32 @small(i32 %x) {
  %y = mul i32 %x, %x
  ret i32 %y
}

; CHECK-LABEL: define i32 @takes_the_small(
; CHECK-NEXT: :
; CHECK-NEXT: ret i32 49
define i32 @takes_the_small() {
  %r = call i32 @small(i32 7)
  ret i32 %r
}

define void @large(i1 %busy) {
  br i1 %busy, label %all, label %done
all:
  call void @medium()
  call void @medium()
  call void @medium()
  call void @medium()
  call void @medium()
  br label %done
done:
  ret void
}

define void @medium() {
  call void @work(i32 1)
  call void @work(i32 2)
  call void @work(i32 3)
  call void @work(i32 4)
  ret void
}

; CHECK-LABEL: define void @leaves_the_large(
; CHECK: call void @large(
define void @leaves_the_large(i1 %busy) {
  call void @large(i1 %busy)
  ret void
}

; CHECK-LABEL: define void @takes_what_a_constant_shrinks(
; CHECK-NEXT: :
; CHECK-NEXT: ret void
define void @takes_what_a_constant_shrinks() {
  call void @large(i1 false)
  ret void
}

; CHECK-LABEL: define void @spares_cold_paths(
; CHECK: call void @medium()
; CHECK-NEXT: call void @abort()
; CHECK: call void @work(i32 4)
define void @spares_cold_paths(i1 %fails) {
  br i1 %fails, label %failure, label %success
failure:
  call void @medium()
  call void @abort()
  unreachable
success:
  call void @medium()
  ret void
}

; CHECK-NOT: @called_once
define internal void @called_once(i1 %busy) {
  call void @large(i1 %busy) alwaysinline
  ret void
}

; CHECK-LABEL: define void @takes_the_last_call(
; CHECK-COUNT-20: call void @work(
define void @takes_the_last_call(i1 %busy) {
  call void @called_once(i1 %busy)
  ret void
}

define i32 @apply(ptr %f, i32 %x) {
  %r = call i32 %f(i32 %x)
  ret i32 %r
}

@table = constant [2 x ptr] [ptr null, ptr @small]

; CHECK-LABEL: define i32 @takes_calls_that_become_direct(
; CHECK-NEXT: :
; CHECK-NEXT: ret i32 9
define i32 @takes_calls_that_become_direct() {
  %f = load ptr, ptr getelementptr (ptr, ptr @table, i64 1)
  %r = call i32 @apply(ptr %f, i32 3)
  ret i32 %r
}
