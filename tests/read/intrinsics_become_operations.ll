; RUN: %compare %s --link=-lm
; RUN: llvm-as %s -o %t.bc
; RUN: %compare %t.bc --link=-lm

@format = private constant [5 x i8] c"%lx\0A\00"
@table = global [4 x { i16, i64 }] zeroinitializer

define void @show(i64 %value) {
  call i32 (ptr, ...) @printf(ptr @format, i64 %value)
  ret void
}

define void @integers(i64 %a, i64 %b) {
  %signed = call i64 @llvm.scmp(i64 %a, i64 %b)
  call void @show(i64 %signed)
  %unsigned = call i64 @llvm.ucmp(i64 %a, i64 %b)
  call void @show(i64 %unsigned)
  %rotated = call i64 @llvm.fshl(i64 %a, i64 %a, i64 %b)
  call void @show(i64 %rotated)
  %shifted = call i64 @llvm.fshr(i64 %a, i64 %b, i64 %b)
  %expected = call i64 @llvm.expect(i64 %shifted, i64 0)
  call void @show(i64 %expected)
  %pair = call { i64, i1 } @llvm.umul.with.overflow(i64 %a, i64 %b)
  %overflowed = extractvalue { i64, i1 } %pair, 1
  %flag = zext i1 %overflowed to i64
  call void @show(i64 %flag)
  %pointer = inttoptr i64 %a to ptr
  call void @llvm.assume(i1 true) [ "align"(ptr %pointer, i64 1) ]
  %masked = call ptr @llvm.ptrmask(ptr %pointer, i64 %b)
  %narrow = ptrtoint ptr %masked to i16
  %bits = zext i16 %narrow to i64
  call void @show(i64 %bits)
  ret void
}

define void @floats(double %a, double %b) {
  %least = call double @llvm.minimumnum(double %a, double %b)
  %canonical = call double @llvm.canonicalize(double %least)
  %bits = bitcast double %canonical to i64
  call void @show(i64 %bits)
  ret void
}

define void @strictly(double %a, double %b) strictfp {
  %sum = call double @llvm.experimental.constrained.fadd(double %a, double %b, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %whole = call i64 @llvm.experimental.constrained.fptosi(double %sum, metadata !"fpexcept.strict") strictfp
  %less = call i1 @llvm.experimental.constrained.fcmps(double %a, double %b, metadata !"olt", metadata !"fpexcept.strict") strictfp
  %result = select i1 %less, i64 %whole, i64 -1
  call void @show(i64 %result) strictfp
  ret void
}

define void @addresses(<2 x i32> %indices) {
  %fields = getelementptr { i16, i64 }, ptr @table, <2 x i32> %indices, i32 1
  %reversed = call <2 x ptr> @llvm.vector.reverse(<2 x ptr> %fields)
  %first = extractelement <2 x ptr> %reversed, i32 0
  %address = ptrtoint ptr %first to i64
  %offset = sub i64 %address, ptrtoint (ptr @table to i64)
  call void @show(i64 %offset)
  %left = call i64 @llvm.objectsize(ptr getelementptr (i8, ptr @table, i64 10), i1 false, i1 true, i1 false)
  call void @show(i64 %left)
  ret void
}

define void @lanes(i64 %base, i64 %limit) {
  %active = call <8 x i1> @llvm.get.active.lane.mask(i64 %base, i64 %limit)
  %idle = xor <8 x i1> %active, splat (i1 true)
  %count = call i64 @llvm.experimental.cttz.elts(<8 x i1> %idle, i1 false)
  call void @show(i64 %count)
  %steps = call <8 x i64> @llvm.stepvector()
  %part = call <2 x i64> @llvm.vector.extract(<8 x i64> %steps, i64 6)
  %mixed = call <8 x i64> @llvm.vector.insert(<8 x i64> %steps, <2 x i64> %part, i64 2)
  %last = call i64 @llvm.experimental.vector.extract.last.active(<8 x i64> %mixed, <8 x i1> %active, i64 99)
  call void @show(i64 %last)
  ret void
}

define i32 @main() {
  call void @lanes(i64 5, i64 5)
  call void @lanes(i64 5, i64 8)
  call void @lanes(i64 5, i64 11)
  call void @lanes(i64 5, i64 80)
  call void @integers(i64 -5, i64 68)
  call void @integers(i64 3, i64 3)
  call void @floats(double 0x7FF8000000000000, double 2.0)
  call void @floats(double 0.0, double -0.0)
  call void @strictly(double 1.5, double 2.5)
  call void @addresses(<2 x i32> <i32 1, i32 -2>)
  ret i32 0
}

declare i32 @printf(ptr, ...)
