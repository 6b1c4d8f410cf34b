; Structs and arrays pass through calls, phis, selects and memory, and come back in registers or through a pointer.
; RUN: %compare %s

%Mixed = type { i8, { double, [2 x i24] }, {}, i128, ptr }

@line = private constant [21 x i8] c"%d %g %d %d %lld %d\0A\00"
@saved = global %Mixed zeroinitializer
declare i32 @printf(ptr, ...)

define { i32, double } @in_registers(i32 %n) noinline {
  %a = insertvalue { i32, double } { i32 poison, double 2.5 }, i32 %n, 0
  ret { i32, double } %a
}

define %Mixed @through_memory(%Mixed %given, i1 %which) noinline {
  %inner = extractvalue %Mixed %given, 1
  %changed = insertvalue { double, [2 x i24] } %inner, i24 -7, 1, 1
  %whole = insertvalue %Mixed %given, { double, [2 x i24] } %changed, 1
  %chosen = select i1 %which, %Mixed %whole, %Mixed zeroinitializer
  %frozen = freeze %Mixed %chosen
  ret %Mixed %frozen
}

define i256 @wide_result(i256 %x) noinline {
  %y = shl i256 %x, 190
  ret i256 %y
}

define i256 @passes_it_on(i256 %x) noinline {
  %y = tail call i256 @wide_result(i256 %x)
  ret i256 %y
}

define void @show(%Mixed %m, i32 %extra) noinline {
  %a = extractvalue %Mixed %m, 0
  %b = extractvalue %Mixed %m, 1, 0
  %c = extractvalue %Mixed %m, 1, 1, 0
  %d = extractvalue %Mixed %m, 1, 1, 1
  %e = extractvalue %Mixed %m, 3
  %a.int = sext i8 %a to i32
  %c.int = sext i24 %c to i32
  %d.int = sext i24 %d to i32
  %e.top = lshr i128 %e, 60
  %e.int = trunc i128 %e.top to i64
  call i32 (ptr, ...) @printf(ptr @line, i32 %a.int, double %b, i32 %c.int, i32 %d.int, i64 %e.int, i32 %extra)
  ret void
}

declare i32 @__gxx_personality_v0(...)

define i32 @main() personality ptr @__gxx_personality_v0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %returned ]
  %m = phi %Mixed [ { i8 -3, { double, [2 x i24] } { double 1.5, [2 x i24] [i24 4, i24 5] }, {} {},
                      i128 36893488147419103232, ptr @saved }, %entry ], [ %reloaded, %returned ]
  %pair = call { i32, double } @in_registers(i32 %i)
  %n = extractvalue { i32, double } %pair, 0
  %keep = icmp ult i32 %n, 2
  %result = invoke %Mixed @through_memory(%Mixed %m, i1 %keep) to label %returned unwind label %failed
returned:
  store %Mixed %result, ptr @saved
  %reloaded = load %Mixed, ptr @saved
  %wide = zext i32 %n to i256
  %shifted = call i256 @passes_it_on(i256 %wide)
  %back = lshr i256 %shifted, 188
  %extra = trunc i256 %back to i32
  call void @show(%Mixed %m, i32 %extra)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %done
failed:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
done:
  ret i32 0
}
