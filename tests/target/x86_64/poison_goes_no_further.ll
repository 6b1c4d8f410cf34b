; llc 22 is no oracle here: it gives the frozen value two values.
; RUN: lathe -O0 -verify-machineinstrs -relocation-model=pic -filetype=obj %s -o %t.o && %cc %t.o -o %t
; RUN: %t | FileCheck %s
; RUN: lathe -O2 -verify-machineinstrs -relocation-model=pic -filetype=obj %s -o %t.o && %cc %t.o -o %t
; RUN: %t | FileCheck %s

; CHECK-COUNT-4: {{^1$}}

@format = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)

; As rustc tests an Option<bool>: the truncation of 2 is poison, and is not chosen.
define i32 @none_or_true(i8 %option) noinline {
  %none = icmp eq i8 %option, 2
  %value = trunc nuw i8 %option to i1
  %either = select i1 %none, i1 true, i1 %value
  %result = zext i1 %either to i32
  ret i32 %result
}

define i32 @none_or_both(i8 %option, i32 %n) noinline {
  %none = icmp eq i8 %option, 3
  %value = trunc nuw i8 %option to i1
  %positive = icmp sgt i32 %n, 0
  %both = select i1 %positive, i1 %value, i1 false
  %either = select i1 %none, i1 true, i1 %value
  %any = select i1 %either, i1 true, i1 %both
  %result = zext i1 %any to i32
  ret i32 %result
}

define i32 @disjoint_bits(i1 %a, i1 %b) noinline {
  %some = or disjoint i1 %a, %b
  %all = or disjoint i1 %some, true
  %result = zext i1 %all to i32
  ret i32 %result
}

define i32 @are_equal(i32 %a, i32 %b) noinline {
  %equal = icmp eq i32 %a, %b
  %result = zext i1 %equal to i32
  ret i32 %result
}

define i32 @frozen_has_one_value(i32 %a, i32 %b) noinline {
  %narrow = trunc i64 undef to i32
  %frozen = freeze i32 %narrow
  %result = call i32 @are_equal(i32 %frozen, i32 %frozen)
  ret i32 %result
}

define void @show(i32 %n) noinline {
  call i32 (ptr, ...) @printf(ptr @format, i32 %n)
  ret void
}

define i32 @main() {
  %1 = call i32 @none_or_true(i8 2)
  call void @show(i32 %1)
  %2 = call i32 @none_or_both(i8 3, i32 1)
  call void @show(i32 %2)
  %3 = call i32 @disjoint_bits(i1 false, i1 false)
  call void @show(i32 %3)
  %4 = call i32 @frozen_has_one_value(i32 1, i32 2)
  call void @show(i32 %4)
  ret i32 0
}
