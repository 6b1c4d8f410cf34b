; RUN: %compare %s --target=thumb
; A million calls deep would overflow the stack. The arguments in memory change places on each.

@format = private constant [12 x i8] c"%d %lld %g\0A\00"
declare i32 @printf(ptr, ...)

define i32 @rotate(i32 %count, i64 %a, i32 %b, i32 %c, i64 %d) noinline {
  %is_done = icmp eq i32 %count, 0
  br i1 %is_done, label %done, label %again
again:
  %left = sub i32 %count, 1
  %sum = add i32 %b, %count
  %result = musttail call i32 @rotate(i32 %left, i64 %d, i32 %c, i32 %sum, i64 %a)
  ret i32 %result
done:
  %low = trunc i64 %a to i32
  %mixed = xor i32 %b, %low
  %total = sub i32 %mixed, %c
  ret i32 %total
}

define i32 @thunk(ptr %text, ...) noinline {
  %result = musttail call i32 (ptr, ...) @printf(ptr %text, ...)
  ret i32 %result
}

define i32 @main() {
  %rotated = call i32 @rotate(i32 1000001, i64 2, i32 3, i32 4, i64 5)
  call i32 (ptr, ...) @thunk(ptr @format, i32 %rotated, i64 12345678901, double 0.5)
  ret i32 0
}
