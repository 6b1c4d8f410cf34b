; RUN: %compare %s --target=ppc64le
; RUN: %compare %s --target=ppc64
; The outgoing area pushes the bits' spill slots beyond a displacement's reach. A tail call passes stack arguments.

@format = private constant [10 x i8] c"%d %d %d\0A\00"
@large = global [40000 x i8] zeroinitializer
declare i32 @printf(ptr, ...)

define {i1, i1} @both(ptr byval([40000 x i8]) %unused, i1 %a, i1 %b) noinline {
  %first = insertvalue {i1, i1} poison, i1 %b, 0
  %second = insertvalue {i1, i1} %first, i1 %a, 1
  ret {i1, i1} %second
}

define internal i32 @subtract([8 x i64] %registers, i32 %a, i32 %b) noinline {
  %difference = sub i32 %a, %b
  ret i32 %difference
}

define internal i32 @forward([8 x i64] %registers, i32 %a, i32 %b) noinline {
  %result = musttail call i32 @subtract([8 x i64] %registers, i32 %a, i32 %b)
  ret i32 %result
}

define i32 @main(i32 %count) {
  %is_one = icmp eq i32 %count, 1
  %is_two = icmp eq i32 %count, 2
  %pair = call {i1, i1} @both(ptr byval([40000 x i8]) @large, i1 %is_one, i1 %is_two)
  %number = call i32 @forward([8 x i64] zeroinitializer, i32 50, i32 8)
  %no = extractvalue {i1, i1} %pair, 0
  %yes = extractvalue {i1, i1} %pair, 1
  %a = zext i1 %no to i32
  %b = zext i1 %yes to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %number)
  ret i32 0
}
