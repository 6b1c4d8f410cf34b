; RUN: lathe opt -O2 -verify-machineinstrs %s -o %t.ll && opt -passes=verify -disable-output %t.ll && FileCheck %s < %t.ll

declare void @use(i32)
declare i32 @computes(i32) memory(none) nounwind willreturn
declare i32 @may_not_return(i32) memory(none) nounwind

; CHECK-LABEL: @one_place(
; CHECK-NOT: br
; CHECK: ret i32 %
define i32 @one_place(i1 %c, i32 %a) {
  br i1 %c, label %left, label %right
left:
  br label %join
right:
  br label %join
join:
  %same = phi i32 [%a, %left], [%a, %right]
  ret i32 %same
}

; CHECK-LABEL: @short_sides(
; CHECK-NOT: br
; CHECK: select
define i32 @short_sides(i1 %c, i32 %a, i32 %b) {
  br i1 %c, label %left, label %right
left:
  %x = shl i32 %a, 3
  br label %join
right:
  %y = mul i32 %b, %b
  br label %join
join:
  %r = phi i32 [%x, %left], [%y, %right]
  ret i32 %r
}

; CHECK-LABEL: @side_may_trap(
; CHECK: br i1
; CHECK: udiv
define i32 @side_may_trap(i1 %c, i32 %a, i32 %b) {
entry:
  br i1 %c, label %divide, label %join
divide:
  %x = udiv i32 %a, %b
  br label %join
join:
  %r = phi i32 [%x, %divide], [0, %entry]
  ret i32 %r
}

; CHECK-LABEL: @dead_cycle(
; CHECK-NOT: mul
; CHECK-NOT: @computes
; CHECK: @may_not_return
define void @dead_cycle(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %product = phi i32 [1, %entry], [%more, %loop]
  %factor = call i32 @computes(i32 %i)
  %more = mul i32 %product, %factor
  %unused = call i32 @may_not_return(i32 %i)
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

; The constant branch leaves `first` with only the edge that comes back from `second`.
; CHECK-LABEL: @irreducible(
; CHECK-DAG: @use(i32 1)
; CHECK-DAG: @use(i32 2)
define void @irreducible(i1 %c, i32 %a) {
entry:
  br label %choose
choose:
  %never = phi i1 [false, %entry]
  br i1 %never, label %first, label %second
first:
  call void @use(i32 1)
  br label %second
second:
  call void @use(i32 2)
  br i1 %c, label %first, label %done
done:
  ret void
}
