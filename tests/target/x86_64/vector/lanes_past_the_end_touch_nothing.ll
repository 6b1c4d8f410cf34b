; A vector that does not fill its register, or whose mask disables lanes, ends just before an unmapped page. The
; register's other lanes must not be loaded, stored or divided by.
; RUN: %compare %s

target triple = "x86_64-unknown-linux-gnu"

declare ptr @mmap(ptr, i64, i32, i32, i32, i64)
declare i32 @munmap(ptr, i64)
declare <4 x i32> @llvm.masked.load.v4i32.p0(ptr, <4 x i1>, <4 x i32>)
declare void @llvm.masked.store.v4i32.p0(<4 x i32>, ptr, <4 x i1>)

define i32 @main(i32 %count) {
  %pages = call ptr @mmap(ptr null, i64 8192, i32 3, i32 34, i32 -1, i64 0)
  %end = getelementptr i8, ptr %pages, i64 4096
  call i32 @munmap(ptr %end, i64 4096)

  %words = getelementptr i8, ptr %end, i64 -12
  store volatile <3 x i32> <i32 5, i32 7, i32 9>, ptr %words, align 4
  %divisors = load volatile <3 x i32>, ptr %words, align 4
  %quotients = udiv <3 x i32> splat (i32 100), %divisors
  store volatile <3 x i32> %quotients, ptr %words, align 4

  %bytes = getelementptr i8, ptr %end, i64 -7
  %seven = load volatile <7 x i8>, ptr %bytes, align 1
  %doubled = add <7 x i8> %seven, %seven
  store volatile <7 x i8> %doubled, ptr %bytes, align 1

  %first = insertelement <4 x i32> poison, i32 %count, i32 0
  %counts = shufflevector <4 x i32> %first, <4 x i32> poison, <4 x i32> zeroinitializer
  %mask = icmp ugt <4 x i32> <i32 9, i32 9, i32 9, i32 0>, %counts
  %some = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr align 4 %words, <4 x i1> %mask, <4 x i32> %counts)
  call void @llvm.masked.store.v4i32.p0(<4 x i32> %counts, ptr align 4 %words, <4 x i1> %mask)
  %status = extractelement <4 x i32> %some, i32 2
  ret i32 %status
}
