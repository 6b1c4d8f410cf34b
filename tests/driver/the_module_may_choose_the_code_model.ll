; RUN: lathe < %s | FileCheck %s --check-prefix=LARGE
; RUN: llvm-as < %s | lathe | FileCheck %s --check-prefix=LARGE
; RUN: lathe -code-model=small < %s | FileCheck %s --check-prefix=SMALL

; LARGE: .ltext
; LARGE: movabsq $g
; LARGE: .lbss
; SMALL-NOT: {{movabsq|.ltext|.lbss}}
; SMALL: .bss

@g = dso_local global i32 0

define ptr @f() {
  ret ptr @g
}

; The second flag asks for what Lathe does anyway.
!llvm.module.flags = !{!0, !1}
!0 = !{i32 1, !"Code Model", i32 4}
!1 = !{i32 1, !"stack-protector-guard", !"tls"}
