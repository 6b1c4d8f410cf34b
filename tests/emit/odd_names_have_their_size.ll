; RUN: lathe < %s | as -o %t.o
; RUN: llvm-readelf -s %t.o | FileCheck %s

; CHECK-DAG: 1 FUNC GLOBAL DEFAULT 1 first
; CHECK-DAG: 1 FUNC GLOBAL DEFAULT 1 not first

define void @first() {
  ret void
}

define void @"not first"() {
  ret void
}
