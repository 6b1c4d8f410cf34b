; RUN: split-file %s %t
; RUN: not lathe -mattr=+retpoline-indirect-calls %t/plain.ll -o - 2>&1 | FileCheck %s --check-prefix=RETPOLINE
; RUN: not lathe %t/aligned.ll -o - 2>&1 | FileCheck %s --check-prefix=ALIGNED
; RUN: llvm-as %t/aligned.ll -o - | not lathe -o - 2>&1 | FileCheck %s --check-prefix=ALIGNED
; RUN: not lathe %t/unsaved.ll -o - 2>&1 | FileCheck %s --check-prefix=UNSAVED

; RETPOLINE: unsupported: the feature '+retpoline-indirect-calls'
; ALIGNED: unsupported: alignstack(64)
; UNSAVED: unsupported: the attribute "no_callee_saved_registers"

;--- plain.ll
define void @f() {
  ret void
}

;--- aligned.ll
define void @f() alignstack(64) {
  ret void
}

;--- unsaved.ll
declare void @f() "no_callee_saved_registers"
