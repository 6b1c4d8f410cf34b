; Identities, cancellation and reassociation, on scalars, vectors and addresses.
; RUN: lathe opt -O3 %s -o - | FileCheck %s

; CHECK-LABEL: define {{.*}}@cancels(
; CHECK-NOT: sub
; CHECK-NOT: add
; CHECK: ret i32 %
define i32 @cancels(i32 %x, i32 %y) {
  %d = sub i32 %y, %x
  %r = add i32 %x, %d
  ret i32 %r
}

; CHECK-LABEL: define {{.*}}@cancels_lanes(
; CHECK-NOT: xor
; CHECK: ret <4 x i32>
define <4 x i32> @cancels_lanes(<4 x i32> %x) {
  %r = xor <4 x i32> %x, %x
  ret <4 x i32> %r
}

; CHECK-LABEL: define {{.*}}@gathers(
; CHECK: add i32 {{%[^ ,)]+}}, {{%[^ ,)]+}}
; CHECK: add i32 {{%[^ ,)]+}}, 5
; CHECK-NOT: add
; CHECK: ret
define i32 @gathers(i32 %x, i32 %y) {
  %a = add i32 %x, 3
  %b = add i32 %y, 4
  %c = add i32 %a, %b
  %r = sub i32 %c, 2
  ret i32 %r
}

; CHECK-LABEL: define {{.*}}@through_multiply(
; CHECK: mul i32 {{%[^ ,)]+}}, 5
; CHECK: add i32 {{%[^ ,)]+}}, 15
define i32 @through_multiply(i32 %x) {
  %a = add i32 %x, 3
  %r = mul i32 %a, 5
  ret i32 %r
}

; CHECK-LABEL: define {{.*}}@through_shift(
; CHECK: shl i32 {{%[^ ,)]+}}, 2
; CHECK: add i32 {{%[^ ,)]+}}, 12
define i32 @through_shift(i32 %x) {
  %a = add i32 %x, 3
  %r = shl i32 %a, 2
  ret i32 %r
}

; CHECK-LABEL: define {{.*}}@add_is_or(
; CHECK: or disjoint
define i32 @add_is_or(i32 %x, i8 %y) {
  %h = shl i32 %x, 8
  %l = zext i8 %y to i32
  %r = add i32 %h, %l
  ret i32 %r
}

; CHECK-LABEL: define {{.*}}@or_is_add(
; CHECK: add i32 {{%[^ ,)]+}}, 23
define i32 @or_is_add(i32 %x) {
  %h = shl i32 %x, 4
  %o = or i32 %h, 3
  %r = add i32 %o, 20
  ret i32 %r
}

; CHECK-LABEL: define {{.*}}@offset_comes_last(
; CHECK: getelementptr i8, ptr {{%[^ ,)]+}}, i64 {{%[^ ,)]+}}
; CHECK: getelementptr i8, ptr {{%[^ ,)]+}}, i64 12
; CHECK-NOT: getelementptr
; CHECK: ret
define ptr @offset_comes_last(ptr %p, i32 %i) {
  %f = getelementptr i8, ptr %p, i64 8
  %n = add nsw i32 %i, 1
  %w = sext i32 %n to i64
  %r = getelementptr i32, ptr %f, i64 %w
  ret ptr %r
}

; CHECK-LABEL: define {{.*}}@pointer_difference(
; CHECK-NOT: =
; CHECK: ret i64 %
define i64 @pointer_difference(ptr %p, i64 %n) {
  %e = getelementptr inbounds i32, ptr %p, i64 %n
  %a = ptrtoint ptr %e to i64
  %b = ptrtoint ptr %p to i64
  %d = sub i64 %a, %b
  %r = sdiv exact i64 %d, 4
  ret i64 %r
}

; CHECK-LABEL: define {{.*}}@unused_overflow(
; CHECK: ret i32 0
define i32 @unused_overflow(i16 %x) {
  %w = zext i16 %x to i32
  %p = call {i32, i1} @llvm.uadd.with.overflow.i32(i32 %w, i32 1)
  %o = extractvalue {i32, i1} %p, 1
  %r = zext i1 %o to i32
  ret i32 %r
}

; CHECK-LABEL: define {{.*}}@member(
; CHECK: ret i32 7
define i32 @member(i32 %x) {
  %a = insertvalue {i32, i32} undef, i32 7, 0
  %b = insertvalue {i32, i32} %a, i32 %x, 1
  %r = extractvalue {i32, i32} %b, 0
  ret i32 %r
}
