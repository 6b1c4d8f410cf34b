; Each chain is ten million calls deep, which no default stack would hold.
; RUN: %compare %s

@format = private constant [12 x i8] c"%ld %ld %g\0A\00"
declare i32 @printf(ptr, ...)

define i64 @rotate(i64 %n, i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g) noinline {
  %done = icmp eq i64 %n, 0
  br i1 %done, label %exit, label %again
again:
  %next = sub i64 %n, 1
  %result = musttail call i64 @rotate(i64 %next, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %a)
  ret i64 %result
exit:
  ret i64 %g
}

define tailcc i64 @few(i64 %n, i64 %sum) noinline {
  %done = icmp eq i64 %n, 0
  br i1 %done, label %exit, label %again
again:
  %result = tail call tailcc i64 @many(i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 %n, i64 8, i64 9, i64 %sum)
  ret i64 %result
exit:
  ret i64 %sum
}

define tailcc i64 @many(i64, i64, i64, i64, i64, i64, i64 %n, i64, i64 %step, i64 %sum) noinline {
  %next = sub i64 %n, 1
  %more = add i64 %sum, %step
  %result = tail call tailcc i64 @few(i64 %next, i64 %more)
  ret i64 %result
}

define i32 @forward(ptr %unused, ...) noinline {
  call void asm sideeffect "xorl %esi, %esi; xorl %eax, %eax; xorps %xmm0, %xmm0", "~{rsi},~{rax},~{xmm0},~{flags}"()
  %result = musttail call i32 (ptr, ...) @printf(ptr @format, ...)
  ret i32 %result
}

define i32 @main() {
  %rotated = call i64 @rotate(i64 10000000, i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7)
  %sum = call tailcc i64 @few(i64 5000000, i64 0)
  call i32 (ptr, ...) @forward(ptr null, i64 %rotated, i64 %sum, double 2.5)
  ret i32 0
}
