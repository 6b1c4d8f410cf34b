; RUN: not lathe -mtriple=powerpc64le-linux-gnu -code-model=large %s -o - 2>&1 | FileCheck %s
; RUN: not lathe -mtriple=powerpc64-linux-gnu -code-model=large %s -o - 2>&1 | FileCheck %s
; CHECK: unsupported: the large code model on PPC64 Linux

define void @nothing() {
  ret void
}
