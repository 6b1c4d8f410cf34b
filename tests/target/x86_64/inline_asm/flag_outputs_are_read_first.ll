; RUN: lathe -O2 -verify-machineinstrs %s -o - | FileCheck %s --implicit-check-not=and

; CHECK: sete
; CHECK: setb
; CHECK: andl $1
define { i1, i1, i1 } @compare(i32 %a) {
  %outputs = call { i1, i1, i1 } asm "cmpl $$1, $3; sets $0", "=r,={@ccz},={@ccc},r"(i32 %a)
  ret { i1, i1, i1 } %outputs
}
