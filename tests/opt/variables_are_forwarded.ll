; RUN: lathe -O0 -mtriple=x86_64-linux-gnu -verify-machineinstrs -print-after=forward %s -o /dev/null 2>&1 | FileCheck %s

declare void @unknown(ptr)

; CHECK-LABEL: @after_its_store(
; CHECK: store <4 x i32>
; CHECK-NOT: load
; CHECK: ret
define <4 x i32> @after_its_store(<4 x i32> %v) {
  %slot = alloca <4 x i32>
  %other = alloca i32
  store <4 x i32> %v, ptr %slot
  store i32 1, ptr %other
  %r = load <4 x i32>, ptr %slot
  ret <4 x i32> %r
}

; CHECK-LABEL: @not_a_scalar(
; CHECK: load i32
define i32 @not_a_scalar(<4 x i32> %v, i32 %x) {
  %slot = alloca <4 x i32>
  %scalar = alloca i32
  store <4 x i32> %v, ptr %slot
  store i32 %x, ptr %scalar
  %r = load i32, ptr %scalar
  ret i32 %r
}

; CHECK-LABEL: @not_past_a_store_of_a_lane(
; CHECK: load <4 x i32>
; CHECK: load <4 x i32>
define <4 x i32> @not_past_a_store_of_a_lane(<4 x i32> %v) {
  %slot = alloca <4 x i32>
  store <4 x i32> %v, ptr %slot
  store i32 1, ptr %slot
  %a = load <4 x i32>, ptr %slot
  store <4 x i32> %v, ptr %slot
  %lane = getelementptr i32, ptr %slot, i64 2
  store i32 1, ptr %lane
  %b = load <4 x i32>, ptr %slot
  %r = add <4 x i32> %a, %b
  ret <4 x i32> %r
}

; CHECK-LABEL: @not_past_a_call(
; CHECK: load <4 x i32>
define <4 x i32> @not_past_a_call(<4 x i32> %v) {
  %slot = alloca <4 x i32>
  store <4 x i32> %v, ptr %slot
  call void @unknown(ptr %slot)
  %r = load <4 x i32>, ptr %slot
  ret <4 x i32> %r
}

; CHECK-LABEL: @not_into_another_block(
; CHECK: load <4 x i32>
define <4 x i32> @not_into_another_block(<4 x i32> %v, i1 %c) {
  %slot = alloca <4 x i32>
  store <4 x i32> zeroinitializer, ptr %slot
  br i1 %c, label %set, label %end
set:
  store <4 x i32> %v, ptr %slot
  br label %end
end:
  %r = load <4 x i32>, ptr %slot
  ret <4 x i32> %r
}

; A debugger may point the plain pointer, or the copy of the reference, elsewhere.
; CHECK-LABEL:   @only_references(
; CHECK-COUNT-2: load ptr
; CHECK-NOT:     load ptr
; CHECK:         call void @unknown(ptr %a0)
define void @only_references(ptr dereferenceable(4) %this, ptr nonnull %plain) {
  %this.home = alloca ptr
  %plain.home = alloca ptr
  %copy = alloca ptr
  store ptr %this, ptr %this.home
  store ptr %plain, ptr %plain.home
  %a = load ptr, ptr %this.home
  store ptr %a, ptr %copy
  %b = load ptr, ptr %plain.home
  %c = load ptr, ptr %copy
  call void @unknown(ptr %a)
  call void @unknown(ptr %b)
  call void @unknown(ptr %c)
  ret void
}
