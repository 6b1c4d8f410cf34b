; llc has no `va_arg` for this ABI, so the results are stated here. Both kinds of register run out on the way.
;
; RUN: lathe -O2 -verify-machineinstrs %s -o %t.s && aarch64-linux-gnu-gcc %t.s -o %t
; RUN: qemu-aarch64 -L /usr/aarch64-linux-gnu %t | FileCheck %s
; CHECK: 1 1.5;2 2.5;3 3.5;4 4.5;5 5.5;6 6.5;7 7.5;8 8.5;9 9.5;

target triple = "aarch64-linux-gnu"

@format = private constant [7 x i8] c"%d %g;\00"
declare i32 @printf(ptr, ...)

define void @show(i32 %count, ...) {
entry:
  %list = alloca [4 x i64]
  call void @llvm.va_start(ptr %list)
  br label %loop
loop:
  %left = phi i32 [ %count, %entry ], [ %next, %loop ]
  %integer = va_arg ptr %list, i32
  %double = va_arg ptr %list, double
  call i32 (ptr, ...) @printf(ptr @format, i32 %integer, double %double)
  %next = sub i32 %left, 1
  %is_done = icmp eq i32 %next, 0
  br i1 %is_done, label %done, label %loop
done:
  ret void
}

define i32 @main() {
  call void (i32, ...) @show(i32 9, i32 1, double 1.5, i32 2, double 2.5, i32 3, double 3.5, i32 4, double 4.5, i32 5,
                             double 5.5, i32 6, double 6.5, i32 7, double 7.5, i32 8, double 8.5, i32 9, double 9.5)
  ret i32 0
}
