; RUN: split-file %s %t
; RUN: not %lathe %t/thread_local.ll -o - 2>&1 | FileCheck %s --check-prefix=TLS
; RUN: not %lathe %t/convention.ll -o - 2>&1 | FileCheck %s --check-prefix=CONVENTION
; RUN: not %lathe %t/intrinsic.ll -o - 2>&1 | FileCheck %s --check-prefix=INTRINSIC
; RUN: not %lathe %t/interrupt.ll -o - 2>&1 | FileCheck %s --check-prefix=INTERRUPT
; RUN: not %lathe %t/reserved.ll -o - 2>&1 | FileCheck %s --check-prefix=RESERVED
; RUN: not %lathe %t/tail.ll -o - 2>&1 | FileCheck %s --check-prefix=TAIL
; RUN: not %lathe %t/pair.ll -o - 2>&1 | FileCheck %s --check-prefix=PAIR
; RUN: not %lathe %t/immediate.ll -o - 2>&1 | FileCheck %s --check-prefix=IMMEDIATE
; RUN: not %lathe %t/little_endian.ll -o - 2>&1 | FileCheck %s --check-prefix=LAYOUT
; RUN: not %lathe %t/wide_pointers.ll -o - 2>&1 | FileCheck %s --check-prefix=LAYOUT

; TLS:        unsupported: thread-local storage on LM32, for 'own'
; CONVENTION: unsupported: calling convention 14 on LM32
; INTRINSIC:  unsupported: the intrinsic 'llvm.arm.qadd' on LM32
; INTERRUPT:  unsupported: the attribute "interrupt"
; RESERVED:   unsupported: the feature '+reserve-r9'
; TAIL:       unsupported: a musttail call with '...'
; PAIR:       error: {{.*}}constraint
; IMMEDIATE:  error: {{.*}}constraint
; LAYOUT:     error: {{.*}}layout

;--- thread_local.ll
@own = thread_local global i32 0

;--- convention.ll
define preserve_mostcc void @f() {
  ret void
}

;--- intrinsic.ll
declare i32 @llvm.arm.qadd(i32, i32)
define i32 @f(i32 %a) {
  %sum = call i32 @llvm.arm.qadd(i32 %a, i32 %a)
  ret i32 %sum
}

;--- interrupt.ll
define void @f() "interrupt" {
  ret void
}

;--- reserved.ll
define void @f() "target-features"="+reserve-r9" {
  ret void
}

;--- tail.ll
define void @f(i32 %a, ...) {
  musttail call void (i32, ...) @f(i32 %a, ...)
  ret void
}

;--- pair.ll
define void @f(i64 %a) {
  call void asm sideeffect "mv r1, $0", "r"(i64 %a)
  ret void
}

;--- immediate.ll
define void @f() {
  call void asm sideeffect "mvi r1, $0", "K"(i32 40000)
  ret void
}

;--- little_endian.ll
target datalayout = "e-m:e-p:32:32-i64:64-n32-S64"

;--- wide_pointers.ll
target datalayout = "E-m:e-i64:64-n32:64"
