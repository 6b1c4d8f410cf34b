; RUN: lathe opt -O3 -verify-machineinstrs %s | FileCheck %s

@sink = global ptr null
declare i32 @setjmp(ptr) returns_twice
declare i32 @personality(...)
declare i32 @other_personality(...)
declare void @throws()

define void @forbidden() noinline {
  store ptr null, ptr @sink
  ret void
}
define weak void @replaceable() {
  ret void
}
define void @saves_its_place() {
  call i32 @setjmp(ptr @sink)
  ret void
}
define void @reads_varargs(...) {
  call void @llvm.va_start(ptr @sink)
  ret void
}
define void @has_a_label() {
  store ptr blockaddress(@has_a_label, %next), ptr @sink
  br label %next
next:
  ret void
}
define void @allocates(i64 %n) {
  %p = alloca i8, i64 %n
  store ptr %p, ptr @sink
  ret void
}
define void @needs_avx() "target-features"="+avx" {
  store ptr null, ptr @sink
  ret void
}
define void @is_protected() sspreq {
  store ptr null, ptr @sink
  ret void
}
define float @is_strict(float %x) strictfp {
  %y = call float @llvm.experimental.constrained.fadd.f32(float %x, float %x, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret float %y
}
define void @has_another_type(i64 %x) {
  store i64 %x, ptr @sink
  ret void
}
define void @unwinds_otherwise() personality ptr @other_personality {
  invoke void @throws() to label %done unwind label %pad
pad:
  landingpad { ptr, i32 } catch ptr null
  br label %done
done:
  ret void
}

; CHECK-LABEL: define void @caller(
; CHECK: call void @forbidden(
; CHECK: call void @replaceable(
; CHECK: call void @saves_its_place(
; CHECK: call void (...) @reads_varargs(
; CHECK: call void @has_a_label(
; CHECK: call void @allocates(
; CHECK: call void @needs_avx(
; CHECK: call void @is_protected(
; CHECK: call float @is_strict(
; CHECK: call void @has_another_type(
; CHECK: call void @unwinds_otherwise(
define void @caller(i64 %n) personality ptr @personality {
  call void @forbidden()
  call void @replaceable()
  call void @saves_its_place()
  call void (...) @reads_varargs()
  call void @has_a_label()
  call void @allocates(i64 %n)
  call void @needs_avx()
  call void @is_protected()
  call float @is_strict(float 1.0)
  call void @has_another_type(i32 1)
  call void @unwinds_otherwise()
  invoke void @throws() to label %done unwind label %pad
pad:
  landingpad { ptr, i32 } catch ptr null
  br label %done
done:
  ret void
}

; CHECK-LABEL: define void @has_more_features(
; CHECK-NOT: call
; CHECK: ret void
define void @has_more_features() "target-features"="+avx2,+avx" {
  call void @needs_avx()
  ret void
}
