; Uncommon types and combinations of them give the results that llc does.
; RUN: %compare %s

@g = global [8 x i64] [i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8], align 32
@s = constant [12 x i8] c"%llx %llx \0A\00"
declare i32 @printf(ptr, ...)

define void @p(i128 %x) noinline {
  %l = trunc i128 %x to i64
  %t = lshr i128 %x, 64
  %h = trunc i128 %t to i64
  call i32 (ptr, ...) @printf(ptr @s, i64 %h, i64 %l)
  ret void
}

define {} @empty({} %a, [0 x i8] %b) noinline {
  ret {} %a
}

define {i1} @one(i1 %a) noinline {
  %r = insertvalue {i1} undef, i1 %a, 0
  ret {i1} %r
}

define signext i5 @sx(i5 zeroext %a) noinline {
  %r = sub i5 0, %a
  ret i5 %r
}

define i192 @three(i192 %a) noinline {
  %r = mul i192 %a, %a
  ret i192 %r
}

define i32 @main() {
  %a = load atomic fp128, ptr @g seq_cst, align 16
  %ai = bitcast fp128 %a to i128
  call void @p(i128 %ai)
  %v = atomicrmw fadd ptr @g, <2 x float> <float 1.0, float 2.0> seq_cst
  %h = atomicrmw fadd ptr @g, half 1.0 seq_cst
  %w = load volatile <2 x i64>, ptr @g
  %wi = bitcast <2 x i64> %w to i128
  call void @p(i128 %wi)
  %wf = bitcast <2 x i64> %w to fp128
  %n = fneg fp128 %wf
  %nv = bitcast fp128 %n to <4 x i32>
  %k = trunc i128 %wi to i2
  %e = extractelement <4 x i32> %nv, i2 %k
  %ez = zext i32 %e to i128
  call void @p(i128 %ez)
  %z = call {} @empty({} zeroinitializer, [0 x i8] undef)
  %o = call {i1} @one(i1 true)
  %s = call signext i5 @sx(i5 zeroext 3)
  %se = sext i5 %s to i128
  call void @p(i128 %se)
  %x = sext i128 %wi to i192
  %y = call i192 @three(i192 %x)
  %y2 = lshr i192 %y, 64
  %y3 = trunc i192 %y2 to i128
  call void @p(i128 %y3)
  %pp = inttoptr i128 %wi to ptr
  %pi = ptrtoint ptr %pp to i100
  %pz = zext i100 %pi to i128
  call void @p(i128 %pz)
  %big = load atomic i256, ptr @g acquire, align 32
  %b2 = lshr i256 %big, 128
  %b3 = trunc i256 %b2 to i128
  call void @p(i128 %b3)
  %hb = bitcast half %h to bfloat
  %hbi = bitcast bfloat %hb to i16
  %hz = zext i16 %hbi to i128
  call void @p(i128 %hz)
  ret i32 0
}
