; RUN: %compare %s

@format = private constant [12 x i8] c"%lx %g %lx\0A\00"
declare i32 @printf(ptr, ...)

; The va_list's two 32-bit cursors are neighbours, and the last argument arrives on the stack.
define void @show(i64, i64, i64, i64, i64, ...) noinline {
  %list = alloca [3 x i64]
  call void @llvm.va_start(ptr %list)
  %first = va_arg ptr %list, i64
  %second = va_arg ptr %list, double
  %third = va_arg ptr %list, i64
  call i32 (ptr, ...) @printf(ptr @format, i64 %first, double %second, i64 %third)
  ret void
}

; The second call must overwrite all eight bytes that the first left in the outgoing area.
define i32 @main() {
  call void (i64, i64, i64, i64, i64, ...) @show(i64 0, i64 0, i64 0, i64 0, i64 0, i64 1, double 1.5, i64 -1)
  call void (i64, i64, i64, i64, i64, ...) @show(i64 0, i64 0, i64 0, i64 0, i64 0, i64 2, double 2.5, i64 4000000000)
  ret i32 0
}
