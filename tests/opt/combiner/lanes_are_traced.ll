; Insertions, extractions and shuffles come to at most one shuffle.
; RUN: lathe opt -O3 %s -o - | FileCheck %s

; CHECK-LABEL: define {{.*}}@built_from_two(
; CHECK-NOT: element
; CHECK: shufflevector {{.*}} <i32 3, i32 4, i32 1, i32 4>
; CHECK-NOT: =
; CHECK: ret
define <4 x i32> @built_from_two(<4 x i32> %x, <4 x i32> %y) {
  %a = extractelement <4 x i32> %x, i32 3
  %b = extractelement <4 x i32> %y, i32 0
  %c = extractelement <4 x i32> %x, i32 1
  %v0 = insertelement <4 x i32> poison, i32 %a, i32 0
  %v1 = insertelement <4 x i32> %v0, i32 %b, i32 1
  %v2 = insertelement <4 x i32> %v1, i32 %c, i32 2
  %r = insertelement <4 x i32> %v2, i32 %b, i32 3
  ret <4 x i32> %r
}

; CHECK-LABEL: define {{.*}}@inserted_into_built(
; CHECK: ret <4 x i32> <i32 9, i32 2, i32 3, i32 4>
define <4 x i32> @inserted_into_built(i32 %x) {
  %a = insertelement <4 x i32> <i32 1, i32 2, i32 3, i32 4>, i32 %x, i32 0
  %r = insertelement <4 x i32> %a, i32 9, i32 0
  ret <4 x i32> %r
}

; CHECK-LABEL: define {{.*}}@with_itself(
; CHECK: shufflevector <4 x i32> {{%[^ ,)]+}}, <4 x i32> undef, <4 x i32> <i32 1, i32 0, i32 3, i32 2>
define <4 x i32> @with_itself(<4 x i32> %x) {
  %r = shufflevector <4 x i32> %x, <4 x i32> %x, <4 x i32> <i32 5, i32 0, i32 7, i32 2>
  ret <4 x i32> %r
}

; CHECK-LABEL: define {{.*}}@shuffled_twice(
; CHECK: shufflevector {{.*}} <i32 1, i32 5, i32 0, i32 4>
; CHECK-NOT: =
; CHECK: ret
define <4 x i32> @shuffled_twice(<4 x i32> %x, <4 x i32> %y) {
  %a = shufflevector <4 x i32> %x, <4 x i32> %y, <4 x i32> <i32 0, i32 4, i32 1, i32 5>
  %r = shufflevector <4 x i32> %a, <4 x i32> poison, <4 x i32> <i32 2, i32 3, i32 0, i32 1>
  ret <4 x i32> %r
}

; CHECK-LABEL: define {{.*}}@extracted_again(
; CHECK-NOT: =
; CHECK: ret
define i32 @extracted_again(<4 x i32> %v, i32 %x, i32 %i) {
  %a = insertelement <4 x i32> %v, i32 %x, i32 %i
  %r = extractelement <4 x i32> %a, i32 %i
  ret i32 %r
}

; CHECK-LABEL: define {{.*}}@undemanded_lane(
; CHECK-NOT: insertelement
; CHECK: ret
define i32 @undemanded_lane(<4 x i32> %x, <4 x i32> %y, i32 %z) {
  %a = insertelement <4 x i32> %x, i32 %z, i32 1
  %b = add <4 x i32> %a, %y
  %r = extractelement <4 x i32> %b, i32 0
  ret i32 %r
}

; CHECK-LABEL: define {{.*}}@folded(
; CHECK: ret i64 25769803780
define i64 @folded() {
  %a = add <2 x i32> <i32 1, i32 2>, <i32 3, i32 4>
  %r = bitcast <2 x i32> %a to i64
  ret i64 %r
}

; CHECK-LABEL: define {{.*}}@broadcast(
; CHECK: shufflevector {{.*}} <i32 0, i32 0>
define <2 x double> @broadcast(double %x) {
  %a = insertelement <2 x double> poison, double %x, i32 0
  %r = insertelement <2 x double> %a, double %x, i32 1
  ret <2 x double> %r
}

; CHECK-LABEL: define {{.*}}@constant_once_inlined(
; CHECK: ret <2 x i32> <i32 7, i32 1>
define <2 x i32> @constant_once_inlined() {
  %r = call <2 x i32> @pair(i32 7)
  ret <2 x i32> %r
}

define internal <2 x i32> @pair(i32 %x) {
  %r = insertelement <2 x i32> <i32 0, i32 1>, i32 %x, i32 0
  ret <2 x i32> %r
}
