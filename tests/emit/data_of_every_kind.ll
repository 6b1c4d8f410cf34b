; RUN: %compare %s
; RUN: %compare %s -relocation-model=static -function-sections -data-sections --link=-Wl,--gc-sections

@string = private unnamed_addr constant [15 x i8] c"a \22quoted\22\5C\0A\FF1\00"
@inner_zero = private unnamed_addr constant [4 x i8] c"a\00b\00"
@unterminated = private unnamed_addr constant [3 x i8] c"abc"
@empty = private unnamed_addr constant [1 x i8] zeroinitializer
@wide = private unnamed_addr constant [3 x i32] [i32 65, i32 256, i32 0]
@mergeable = private unnamed_addr constant double 0x7FF4000000000001
@padded = global { i8, i32, i16, x86_fp80 } { i8 1, i32 2, i16 3, x86_fp80 0xK4000C000000000000000 }
@sparse = global { [100 x i8], i8, [100 x i8] } { [100 x i8] zeroinitializer, i8 7, [100 x i8] zeroinitializer }
@zeros = global [64 x i8] zeroinitializer, align 4096
@common = common global [8 x i8] zeroinitializer, align 64
@weak = weak global i32 5
@absent = extern_weak global i32
@thread = thread_local global i32 9
@thread_zero = internal thread_local global i64 0
@pointers = constant { ptr, i8, ptr } { ptr getelementptr (i8, ptr @string, i64 2), i8 1, ptr @absent }
@relative = constant [2 x i32] [i32 0, i32 trunc (i64 sub (i64 ptrtoint (ptr @unterminated to i64),
                                                           i64 ptrtoint (ptr @relative to i64)) to i32)]
@0 = internal global i16 258
@hex = private constant [5 x i8] c"%02x\00"

declare i32 @printf(ptr, ...)
declare i32 @putchar(i32)
declare i32 @puts(ptr)

define internal void @dump(ptr %start, i64 %size) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i8, ptr %start, i64 %i
  %byte = load volatile i8, ptr %at
  %wide = zext i8 %byte to i32
  call i32 (ptr, ...) @printf(ptr @hex, i32 %wide)
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %size
  br i1 %more, label %loop, label %done
done:
  call i32 @putchar(i32 10)
  ret void
}

define internal void @dump_misalignment(ptr %pointer, i64 %mask) {
  %address = ptrtoint ptr %pointer to i64
  %low = and i64 %address, %mask
  call i32 (ptr, ...) @printf(ptr @hex, i64 %low)
  ret void
}

define i32 @main() {
  call void @dump(ptr @string, i64 15)
  call void @dump(ptr @inner_zero, i64 4)
  call void @dump(ptr @empty, i64 1)
  call void @dump(ptr @wide, i64 12)
  call void @dump(ptr @mergeable, i64 8)
  call void @dump(ptr @padded, i64 32)
  call void @dump(ptr @sparse, i64 201)
  call void @dump(ptr @zeros, i64 64)
  call void @dump(ptr @common, i64 8)
  call void @dump(ptr @weak, i64 4)
  call void @dump(ptr @0, i64 2)
  call void @dump(ptr @thread, i64 4)
  call void @dump(ptr @thread_zero, i64 8)
  call void @dump_misalignment(ptr @zeros, i64 4095)
  call void @dump_misalignment(ptr @common, i64 63)
  %inside = load volatile ptr, ptr @pointers
  call i32 @puts(ptr %inside)
  call void @dump(ptr getelementptr (i8, ptr @pointers, i64 8), i64 16)
  %offset = load volatile i32, ptr getelementptr (i8, ptr @relative, i64 4)
  %target = getelementptr i8, ptr @relative, i32 %offset
  call void @dump(ptr %target, i64 3)
  ret i32 0
}
