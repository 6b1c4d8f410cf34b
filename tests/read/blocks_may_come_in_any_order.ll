; Uses before definitions, repeated edges, phis of constants that take code, and nonsense in unreachable blocks.
; RUN: %compare %s
; RUN: llvm-as %s -o %t.bc
; RUN: %compare %t.bc

@local = thread_local global [2 x i32] [i32 5, i32 6]
@plain = global [2 x i32] [i32 7, i32 8]
@format = private constant [13 x i8] c"%d %d %d %d\0A\00"

define void @show(i32 %which) {
  br label %choose
print:
  %loaded = load i32, ptr %address
  %member = extractvalue { i32, [2 x i8] } %record, 1, 1
  %wide = sext i8 %member to i32
  %distance = and i32 %difference, 3
  call i32 (ptr, ...) @printf(ptr @format, i32 %loaded, i32 %wide, i32 %doubled, i32 %distance)
  ret void
join:
  %address = phi ptr [ getelementptr (i32, ptr @local, i64 1), %choose ], [ @plain, %other ],
                     [ getelementptr (i32, ptr @local, i64 1), %choose ], [ null, %dead ]
  %record = phi { i32, [2 x i8] } [ { i32 1, [2 x i8] c"\01\FE" }, %choose ], [ { i32 1, [2 x i8] c"\01\FE" }, %choose ],
                                  [ zeroinitializer, %other ], [ poison, %dead ]
  %difference = phi i32 [ %doubled, %choose ], [ %doubled, %choose ], [ %itself, %dead ],
                        [ add (i32 ptrtoint (ptr @plain to i32), i32 1), %other ]
  br label %print
dead:
  %itself = add i32 %itself, %loaded
  %nowhere = getelementptr i8, ptr %nowhere, i64 0
  br label %join
other:
  br label %join
choose:
  %doubled = shl i32 %which, 1
  switch i32 %which, label %other [ i32 1, label %join
                                    i32 3, label %join ]
}

define i32 @main() {
  call void @show(i32 1)
  call void @show(i32 2)
  call void @show(i32 3)
  ret i32 0
}

declare i32 @printf(ptr, ...)
