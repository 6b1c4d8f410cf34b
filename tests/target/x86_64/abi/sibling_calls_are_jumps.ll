; RUN: lathe -O2 -relocation-model=pic -verify-machineinstrs %s -o - | FileCheck %s

declare i32 @other(i32)
declare i32 @wide(i64, i64, i64, i64, i64, i64, i64)
declare x86_fp80 @extended()
declare i1 @unextended()

; CHECK-LABEL: direct:
; CHECK-NOT: rsp
; CHECK: jmp other@PLT
define i32 @direct(i32 %x) {
  %result = tail call i32 @other(i32 %x)
  ret i32 %result
}

; CHECK-LABEL: indirect:
; CHECK: jmpq *%r11
define i32 @indirect(ptr %callee) {
  %result = tail call i32 %callee(i32 1)
  ret i32 %result
}

; CHECK-LABEL: has_stack_arguments:
; CHECK: callq wide@PLT
define i32 @has_stack_arguments() {
  %result = tail call i32 @wide(i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7)
  ret i32 %result
}

; CHECK-LABEL: must_pop_the_x87:
; CHECK: callq extended@PLT
; CHECK-NEXT: fstpt
define void @must_pop_the_x87() {
  tail call x86_fp80 @extended()
  ret void
}

; CHECK-LABEL: must_extend:
; CHECK: callq unextended@PLT
; CHECK-NEXT: andl $1, %eax
define zeroext i1 @must_extend() {
  %result = tail call i1 @unextended()
  ret i1 %result
}
