; RUN: lathe -filetype=obj %s -o - | llvm-size -A - | FileCheck %s
; RUN: lathe %s -o - | as -o %t.o && llvm-size -A %t.o | FileCheck %s

; CHECK: .rodata.cst8 8 0

define double @sum(double %x) {
  %y = fadd double %x, 1.234
  ret double %y
}

define double @product(double %x) {
  %y = fmul double %x, 1.234
  ret double %y
}
