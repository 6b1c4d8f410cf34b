; Known bits, sign bits and demanded bits, and the idioms that are made of shifts and masks.
; RUN: lathe opt -O3 %s -o - | FileCheck %s

; CHECK-LABEL: define {{.*}}@known_mask(
; CHECK-NOT: and
; CHECK: ret
define i32 @known_mask(i32 %x) {
  %h = lshr i32 %x, 24
  %r = and i32 %h, 255
  ret i32 %r
}

; CHECK-LABEL: define {{.*}}@known_sign(
; CHECK: sext
; CHECK-NOT: sh
; CHECK: ret
define i32 @known_sign(i8 %x) {
  %w = sext i8 %x to i32
  %l = shl i32 %w, 16
  %r = ashr i32 %l, 16
  ret i32 %r
}

; CHECK-LABEL: define {{.*}}@undemanded_mask(
; CHECK-NOT: and
; CHECK: ret
define i8 @undemanded_mask(i32 %x, i32 %y) {
  %m = and i32 %x, 65535
  %s = add i32 %m, %y
  %r = trunc i32 %s to i8
  ret i8 %r
}

; CHECK-LABEL: define {{.*}}@unpack_high(
; CHECK-NOT: =
; CHECK: ret i32 %
define i32 @unpack_high(i32 %x, i32 %y) {
  %l = zext i32 %x to i64
  %w = zext i32 %y to i64
  %h = shl i64 %w, 32
  %p = or i64 %h, %l
  %s = lshr i64 %p, 32
  %r = trunc i64 %s to i32
  ret i32 %r
}

; CHECK-LABEL: define {{.*}}@unpack_low(
; CHECK-NOT: =
; CHECK: ret i32 %
define i32 @unpack_low(i32 %x, i32 %y) {
  %l = zext i32 %x to i64
  %w = zext i32 %y to i64
  %h = shl i64 %w, 32
  %p = or i64 %h, %l
  %r = trunc i64 %p to i32
  ret i32 %r
}

; CHECK-LABEL: define {{.*}}@narrows(
; CHECK: mul i8
; CHECK-NOT: trunc
; CHECK: ret
define i8 @narrows(i8 %x, i8 %y) {
  %a = zext i8 %x to i32
  %b = sext i8 %y to i32
  %s = mul i32 %a, %b
  %r = trunc i32 %s to i8
  ret i8 %r
}

; CHECK-LABEL: define {{.*}}@rotates(
; CHECK: @llvm.fshl
define i32 @rotates(i32 %x, i32 %y) {
  %n = sub i32 32, %y
  %l = shl i32 %x, %y
  %h = lshr i32 %x, %n
  %r = or i32 %h, %l
  ret i32 %r
}

; CHECK-LABEL: define {{.*}}@swaps(
; CHECK-NOT: shl
; CHECK: @llvm.bswap.i32
; CHECK-NOT: or
; CHECK: ret
define i32 @swaps(i32 %x) {
  %a = shl i32 %x, 24
  %b0 = and i32 %x, 65280
  %b = shl i32 %b0, 8
  %c0 = lshr i32 %x, 8
  %c = and i32 %c0, 65280
  %d = lshr i32 %x, 24
  %ab = or i32 %a, %b
  %abc = or i32 %ab, %c
  %r = or i32 %abc, %d
  ret i32 %r
}

; CHECK-LABEL: define {{.*}}@least(
; CHECK: @llvm.smin
define i32 @least(i32 %x, i32 %y) {
  %c = icmp slt i32 %x, %y
  %r = select i1 %c, i32 %x, i32 %y
  ret i32 %r
}

; CHECK-LABEL: define {{.*}}@absolute(
; CHECK: @llvm.abs
define i32 @absolute(i32 %x) {
  %c = icmp slt i32 %x, 0
  %n = sub i32 0, %x
  %r = select i1 %c, i32 %n, i32 %x
  ret i32 %r
}

; CHECK-LABEL: define {{.*}}@truth_round_trip(
; CHECK: icmp uge
; CHECK-NOT: =
; CHECK: ret
define i1 @truth_round_trip(i32 %x, i32 %y) {
  %c = icmp ult i32 %x, %y
  %b = zext i1 %c to i8
  %t = trunc i8 %b to i1
  %w = zext i1 %t to i32
  %n = icmp ne i32 %w, 0
  %r = xor i1 %n, true
  ret i1 %r
}

; CHECK-LABEL: define {{.*}}@frozen_test(
; CHECK: freeze i32
; CHECK: icmp eq
define i1 @frozen_test(i32 %x) {
  %c = icmp eq i32 %x, 5
  %r = freeze i1 %c
  ret i1 %r
}

; CHECK-LABEL: define {{.*}}@frozen_undef(
; CHECK: ret i32 0
define i32 @frozen_undef() {
  %pair = freeze {i32, i32} undef
  %r = extractvalue {i32, i32} %pair, 1
  ret i32 %r
}
