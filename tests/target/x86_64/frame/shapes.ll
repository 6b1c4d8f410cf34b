; RUN: lathe -O2 -verify-machineinstrs %s -o - | FileCheck %s

declare void @use(ptr)
declare i32 @work(i32)

; CHECK-LABEL: leaf_uses_the_red_zone:
; CHECK-NOT: %rsp{{$}}
; CHECK: movl %edi, -8(%rsp)
define void @leaf_uses_the_red_zone(i32 %x) {
  %local = alloca i32
  store volatile i32 %x, ptr %local
  ret void
}

; CHECK-LABEL: kernel_code_does_not:
; CHECK: movl %edi, (%rsp)
define void @kernel_code_does_not(i32 %x) noredzone {
  %local = alloca i32
  store volatile i32 %x, ptr %local
  ret void
}

; CHECK-LABEL: early_exit_skips_the_prologue:
; CHECK-NOT: push
; CHECK: testl %edi, %edi
; CHECK: pushq
define i32 @early_exit_skips_the_prologue(i32 %x) {
entry:
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %exit, label %slow
slow:
  %first = call i32 @work(i32 1)
  %second = call i32 @work(i32 2)
  %sum = add i32 %first, %second
  br label %exit
exit:
  %result = phi i32 [ 5, %entry ], [ %sum, %slow ]
  ret i32 %result
}

; CHECK-LABEL: disjoint_lifetimes_share:
; CHECK: subq $2008, %rsp
define void @disjoint_lifetimes_share() {
  %always = alloca [1000 x i8]
  %first = alloca [1000 x i8]
  %second = alloca [900 x i8]
  %unused = alloca [5000 x i8]
  call void @llvm.lifetime.start(ptr %always)
  call void @use(ptr %always)
  call void @llvm.lifetime.start(ptr %first)
  call void @use(ptr %first)
  call void @llvm.lifetime.end(ptr %first)
  call void @llvm.lifetime.start(ptr %second)
  call void @use(ptr %second)
  ret void
}

; %late is still alive from the last iteration when %early starts.
; CHECK-LABEL: lifetimes_overlap_around_a_loop:
; CHECK: subq $20{{..}}, %rsp
define void @lifetimes_overlap_around_a_loop() {
entry:
  %early = alloca [1000 x i8]
  %late = alloca [1000 x i8]
  br label %loop
loop:
  call void @llvm.lifetime.start(ptr %early)
  call void @use(ptr %early)
  call void @llvm.lifetime.end(ptr %early)
  call void @llvm.lifetime.start(ptr %late)
  call void @use(ptr %late)
  br label %loop
}

; CHECK-LABEL: clears_upper_lanes:
; CHECK: vzeroupper
; CHECK-NEXT: callq use
; CHECK-NOT: vzeroupper
; CHECK: retq
define void @clears_upper_lanes(ptr %p) "target-features"="+avx" {
  %v = load <8 x float>, ptr %p
  %doubled = fadd <8 x float> %v, %v
  store <8 x float> %doubled, ptr %p
  call void @use(ptr %p)
  ret void
}

; CHECK-LABEL: naked:
; CHECK-NOT: rbp
; CHECK: ret
define void @naked() naked "frame-pointer"="all" {
  call void asm sideeffect "ret", "~{rbx}"()
  unreachable
}

; vzeroupper would destroy half of each register that the function never touched.
; CHECK-LABEL: preserves_upper_lanes:
; CHECK-NOT: vzeroupper
; CHECK: retq
define preserve_allcc void @preserves_upper_lanes(ptr %p) "target-features"="+avx" {
  %v = load <8 x float>, ptr %p
  %doubled = fadd <8 x float> %v, %v
  store <8 x float> %doubled, ptr %p
  ret void
}
