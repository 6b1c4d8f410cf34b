; RUN: lathe opt -O2 -verify-machineinstrs %s -o %t.ll && opt -passes=verify -disable-output %t.ll && FileCheck %s < %t.ll

declare void @use(i32)

; CHECK-LABEL: @dominated(
; CHECK: mul
; CHECK-NOT: mul
define void @dominated(i32 %a, i32 %b, i1 %c) {
  %first = mul i32 %a, %b
  call void @use(i32 %first)
  br i1 %c, label %then, label %done
then:
  %second = mul i32 %a, %b
  call void @use(i32 %second)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @siblings(
; CHECK-COUNT-2: mul
define void @siblings(i32 %a, i32 %b, i1 %c) {
  br i1 %c, label %then, label %else
then:
  %first = mul i32 %a, %b
  call void @use(i32 %first)
  ret void
else:
  %second = mul i32 %a, %b
  call void @use(i32 %second)
  unreachable
}

; CHECK-LABEL: @flags_differ(
; CHECK: mul nsw i32
; CHECK: mul i32
define void @flags_differ(i32 %a, i32 %b) {
  %first = mul nsw i32 %a, %b
  call void @use(i32 %first)
  %second = mul i32 %a, %b
  call void @use(i32 %second)
  ret void
}

; CHECK-LABEL: @volatile_and_atomic(
; CHECK-COUNT-2: load volatile
; CHECK-COUNT-2: load atomic
; CHECK-COUNT-2: store volatile
; CHECK-COUNT-2: store atomic
define void @volatile_and_atomic(ptr %p) {
  %a = load volatile i32, ptr %p
  %b = load volatile i32, ptr %p
  %c = load atomic i32, ptr %p monotonic, align 4
  %d = load atomic i32, ptr %p monotonic, align 4
  store volatile i32 %a, ptr %p
  store volatile i32 %b, ptr %p
  store atomic i32 %c, ptr %p monotonic, align 4
  store atomic i32 %d, ptr %p monotonic, align 4
  ret void
}
