; RUN: %compare %s
; RUN: llvm-as %s -o %t.bc
; RUN: %compare %t.bc

%later = type { i8, %pair, [2 x i16] }
%pair = type <{ i8, i64 }>
%hidden = type opaque

@environ = external global %hidden
@numbers = global { half, bfloat, float, float, float, double, x86_fp80, fp128, i1, i24, i128, i200 } {
  half 0x3E70000000000000, bfloat -2.5, float 0x7FF4000000000000, float 0x36A0000000000000, float -0.0,
  double 1.5e+300, x86_fp80 0xKC000C90FDAA22168C235, fp128 0xL0123456789ABCDEF4000921FB54442D1, i1 true, i24 -2,
  i128 -170141183460469231731687303715884105727, i200 u0x123456789ABCDEF0123456789ABCDEF }
@nested = global [2 x %later] [%later { i8 1, %pair <{ i8 2, i64 -3 }>, [2 x i16] [i16 4, i16 5] }, %later zeroinitializer]
@vectors = global { <4 x i32>, <3 x i16>, <16 x i1> } { <4 x i32> splat (i32 -7), <3 x i16> <i16 1, i16 0, i16 3>,
  <16 x i1> <i1 1, i1 0, i1 0, i1 1, i1 0, i1 0, i1 0, i1 0, i1 0, i1 1, i1 0, i1 0, i1 0, i1 0, i1 0, i1 1> }
@sparse = global { i8, [300 x i8], [5 x i8] } { i8 9, [300 x i8] zeroinitializer, [5 x i8] c"a\00\\;\22" }
@field = internal global ptr getelementptr ([2 x %later], ptr @nested, i64 0, i64 0, i32 2, i64 1)
@size = global i64 ptrtoint (ptr getelementptr (%later, ptr null, i32 1) to i64)
@relative = internal constant i32 trunc (i64 sub (i64 ptrtoint (ptr @field to i64), i64 ptrtoint (ptr @relative to i64)) to i32)
@second = internal alias i8, getelementptr (i8, ptr @first, i64 1)
@first = internal alias i8, getelementptr (i8, ptr @"the text", i64 1)
@"the text" = internal constant [6 x i8] c"hello\00"
@byte = private constant [5 x i8] c"%02x\00"
@number = private constant [6 x i8] c" %ld\0A\00"

define void @dump(ptr %start, i64 %size) {
  br label %loop
loop:
  %i = phi i64 [ 0, %0 ], [ %next, %loop ]
  %at = getelementptr i8, ptr %start, i64 %i
  %value = load i8, ptr %at
  %wide = zext i8 %value to i32
  call i32 (ptr, ...) @printf(ptr @byte, i32 %wide)
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %size
  br i1 %more, label %loop, label %done
done:
  call i32 (ptr, ...) @printf(ptr @number, i64 %size)
  ret void
}

define i32 @main() {
  call void @dump(ptr @numbers, i64 121)
  call void @dump(ptr @nested, i64 28)
  call void @dump(ptr @vectors, i64 26)
  call void @dump(ptr @sparse, i64 306)
  call void @dump(ptr @size, i64 8)
  call void @dump(ptr @second, i64 3)
  %field = call ptr @llvm.load.relative.i32(ptr @relative, i32 0)
  %pointer = load ptr, ptr %field
  call void @dump(ptr %pointer, i64 2)
  ret i32 0
}

declare i32 @printf(ptr, ...)
