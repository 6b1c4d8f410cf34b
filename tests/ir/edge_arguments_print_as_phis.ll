; RUN: %python %tools/round_trip.py %s
; RUN: lathe opt -O0 %s -o - | FileCheck %s

target triple = "x86_64-unknown-linux-gnu"

@"a name\22" = private constant [7 x i8] c"%d %x\0A\00"
@distance = constant i32 trunc (i64 sub (i64 ptrtoint (ptr @pick to i64), i64 ptrtoint (ptr @distance to i64)) to i32)

; Each edge gives its phi an input, even when two come from one block.
; CHECK-LABEL: define internal i32 @pick(
; CHECK: switch i32 %a0
; CHECK: phi i32 [ 10, %[[ENTRY:b[0-9]+]] ], [ 10, %[[ENTRY]] ], [ 20, %b{{[0-9]+}} ]
define internal i32 @pick(i32 %code) {
entry:
  switch i32 %code, label %other [ i32 1, label %join
                                   i32 5, label %join ]
other:
  br label %join
join:
  %result = phi i32 [ 10, %entry ], [ 10, %entry ], [ 20, %other ]
  ret i32 %result
}

; The phis swap, and one holds a signalling NaN, whose bits must survive.
define i32 @main() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %a = phi float [ 0x7FF4000000000000, %entry ], [ %b, %loop ]
  %b = phi float [ 1.5, %entry ], [ %a, %loop ]
  %picked = call i32 @pick(i32 %i)
  %bits = bitcast float %a to i32
  call i32 (ptr, ...) @printf(ptr @"a name\22", i32 %picked, i32 %bits)
  %next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %next, 7
  br i1 %more, label %loop, label %done
done:
  ret i32 0
}

declare i32 @printf(ptr, ...)
