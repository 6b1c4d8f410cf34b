; RUN: not lathe %s -o %t 2>&1 | FileCheck %s
; CHECK: unsupported: the calling convention ghccc

define ghccc void @haskell() {
  ret void
}
