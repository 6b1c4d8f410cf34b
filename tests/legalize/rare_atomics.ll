; The atomic updates that C cannot spell, and misaligned ones, give llc's results.
; RUN: %compare %s

@cell = global [4 x i64] [i64 5, i64 0, i64 0, i64 0], align 16
@line = private constant [14 x i8] c"%llx %llx %g\0A\00"
declare i32 @printf(ptr, ...)

define void @step(i32 %n, double %x) noinline {
  %a = atomicrmw uinc_wrap ptr @cell, i32 %n monotonic
  %b = atomicrmw udec_wrap ptr @cell, i32 3 acquire
  %c = atomicrmw usub_cond ptr @cell, i32 %n release
  %d = atomicrmw usub_sat ptr getelementptr (i8, ptr @cell, i64 4), i32 %n acq_rel
  %floats = getelementptr i8, ptr @cell, i64 8
  %e = atomicrmw fmax ptr %floats, double %x seq_cst
  %f = atomicrmw fmin ptr %floats, double 4.0 seq_cst
  %g = atomicrmw xchg ptr %floats, double %f seq_cst
  store atomic double %g, ptr %floats seq_cst, align 8
  %h = load atomic double, ptr %floats seq_cst, align 8

  %odd = getelementptr i8, ptr @cell, i64 17
  %i = atomicrmw add ptr %odd, i32 %n seq_cst, align 1
  %j = load atomic i64, ptr %odd acquire, align 1
  %k = add i64 %j, 4294967296
  store atomic i64 %k, ptr %odd release, align 1
  %first = load i64, ptr @cell
  call i32 (ptr, ...) @printf(ptr @line, i64 %first, i64 %j, double %h)
  ret void
}

define i32 @main() {
  call void @step(i32 9, double 1.0)
  call void @step(i32 1, double 7.0)
  call void @step(i32 0, double -2.0)
  call void @step(i32 2, double 0x7FF8000000000000)
  ret i32 0
}
