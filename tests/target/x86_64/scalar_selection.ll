; The instructions chosen for common scalar idioms.
; RUN: lathe -O2 -relocation-model=pic %s -o - | FileCheck %s --check-prefixes=CHECK,PIC,BASE
; RUN: lathe -O2 -relocation-model=static -mcpu=haswell %s -o - | FileCheck %s --check-prefixes=CHECK,STATIC,HASWELL

@local = dso_local global [8 x i32] zeroinitializer
@foreign = external global i32
declare void @effect()

; CHECK-LABEL: full_address:
; CHECK: movl 12(%rdi,%rsi,4), %eax
define i32 @full_address(ptr %p, i64 %i) {
  %j = add i64 %i, 3
  %at = getelementptr i32, ptr %p, i64 %j
  %x = load i32, ptr %at
  ret i32 %x
}

; CHECK-LABEL: globals:
; PIC: leaq {{.*}}(%rip),
; STATIC: (,%rdi,4)
; CHECK: foreign@GOTPCREL(%rip)
define i32 @globals(i64 %i) {
  %at = getelementptr i32, ptr @local, i64 %i
  %x = load volatile i32, ptr %at
  %y = load volatile i32, ptr @foreign
  %sum = add i32 %x, %y
  ret i32 %sum
}

; CHECK-LABEL: segment:
; CHECK: movq %gs:8(%rdi), %rax
define i64 @segment(ptr addrspace(256) %p) {
  %at = getelementptr i8, ptr addrspace(256) %p, i64 8
  %x = load i64, ptr addrspace(256) %at
  ret i64 %x
}

; CHECK-LABEL: update_in_memory:
; CHECK: addw %si, (%rdi)
define void @update_in_memory(ptr %p, i16 %x) {
  %old = load i16, ptr %p
  %new = add i16 %x, %old
  store i16 %new, ptr %p
  ret void
}

; CHECK-LABEL: load_stays_before_a_store:
; CHECK: movl (%rdi),
; CHECK: movl $0, (%rsi)
define i32 @load_stays_before_a_store(ptr %p, ptr %q, i32 %x) {
  %old = load i32, ptr %p
  store i32 0, ptr %q
  %sum = xor i32 %x, %old
  ret i32 %sum
}

; CHECK-LABEL: extension_is_free:
; CHECK: xorl
; CHECK-NEXT: movzbl (%r
; CHECK-NEXT: retq
define i8 @extension_is_free(i32 %a, i32 %b, ptr %p) {
  %x = xor i32 %a, %b
  %i = zext i32 %x to i64
  %at = getelementptr i8, ptr %p, i64 %i
  %byte = load i8, ptr %at
  ret i8 %byte
}

; CHECK-LABEL: flags_of_the_result:
; CHECK: subl
; CHECK-NOT: test
; CHECK: j{{n?}}e
define i32 @flags_of_the_result(i32 %a, i32 %b) {
  %difference = sub i32 %a, %b
  %is_zero = icmp eq i32 %difference, 0
  br i1 %is_zero, label %zero, label %done
zero:
  call void @effect()
  ret i32 7
done:
  ret i32 %difference
}

; CHECK-LABEL: one_compare_for_two_moves:
; CHECK: cmpq
; CHECK-NOT: cmpq
; CHECK: cmov
; CHECK-NOT: cmpq
; CHECK: cmov
define void @one_compare_for_two_moves(i64 %a, i64 %b, ptr %p, ptr %q) {
  %less = icmp slt i64 %a, %b
  %low = select i1 %less, i64 %a, i64 %b
  %high = select i1 %less, i64 %b, i64 %a
  store i64 %low, ptr %p
  store i64 %high, ptr %q
  ret void
}

; CHECK-LABEL: wide_addition:
; CHECK: addq
; CHECK-NOT: add
; CHECK: adcq
define i128 @wide_addition(i128 %a, i128 %b) {
  %sum = add i128 %a, %b
  ret i128 %sum
}

; CHECK-LABEL: wide_product:
; BASE: mulq
; HASWELL: mulxq
; CHECK-NOT: mul
; CHECK: retq
define i128 @wide_product(i64 %a, i64 %b) {
  %x = zext i64 %a to i128
  %y = zext i64 %b to i128
  %product = mul i128 %x, %y
  ret i128 %product
}

; CHECK-LABEL: one_division:
; CHECK: idivl
; CHECK-NOT: idiv
; CHECK: retq
define i32 @one_division(i32 %a, i32 %b) {
  %quotient = sdiv i32 %a, %b
  %remainder = srem i32 %a, %b
  %both = xor i32 %quotient, %remainder
  ret i32 %both
}

; CHECK-LABEL: masked_shift:
; CHECK-NOT: and
; BASE: shlq %cl
; HASWELL: shlxq
define i64 @masked_shift(i64 %x, i64 %n) {
  %count = and i64 %n, 63
  %shifted = shl i64 %x, %count
  ret i64 %shifted
}

; CHECK-LABEL: bit_test:
; CHECK: btl %esi, %edi
; CHECK-NEXT: setb
define i1 @bit_test(i32 %x, i32 %n) {
  %bit = shl i32 1, %n
  %masked = and i32 %bit, %x
  %is_set = icmp ne i32 %masked, 0
  ret i1 %is_set
}

; CHECK-LABEL: times_45:
; CHECK: leal (%rdi,%rdi,8),
; CHECK-NEXT: leal ({{.*}},4),
define i32 @times_45(i32 %x) {
  %product = mul i32 %x, 45
  ret i32 %product
}

; CHECK-LABEL: smaller:
; BASE: minsd %xmm1, %xmm0
; HASWELL: vminsd %xmm1, %xmm0, %xmm0
define double @smaller(double %a, double %b) {
  %less = fcmp olt double %a, %b
  %chosen = select i1 %less, double %a, double %b
  ret double %chosen
}

; CHECK-LABEL: conversion_does_not_wait:
; CHECK: xorps
; CHECK-NEXT: cvtsi2sd
define double @conversion_does_not_wait(i32 %x) {
  %converted = sitofp i32 %x to double
  ret double %converted
}

; CHECK-LABEL: release:
; CHECK: decl (%rdi)
; CHECK-NEXT: j{{n?}}e
define void @release(ptr %count) {
  %old = load i32, ptr %count
  %new = add i32 %old, -1
  store i32 %new, ptr %count
  %is_last = icmp eq i32 %new, 0
  br i1 %is_last, label %free, label %done
free:
  call void @effect()
  ret void
done:
  ret void
}

; CHECK-LABEL: big_endian_bytes:
; CHECK: movzwl (%rdi), %eax
; CHECK-NEXT: rolw $8, %ax
define i32 @big_endian_bytes(ptr %p) {
  %next = getelementptr i8, ptr %p, i64 1
  %first = load i8, ptr %p
  %second = load i8, ptr %next
  %high = zext i8 %first to i32
  %low = zext i8 %second to i32
  %shifted = shl i32 %high, 8
  %both = or i32 %shifted, %low
  ret i32 %both
}
