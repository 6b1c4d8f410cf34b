; RUN: lathe -filetype=obj < %s | llvm-readelf -S - | FileCheck %s

; The flags would follow the entry size.
; CHECK: __llvm_covmap PROGBITS {{.*}} 00 0 0 8
; CHECK: .llvmbc PROGBITS {{.*}} 00 0 0 8
; CHECK: other PROGBITS {{.*}} 00 A 0 0 8

@map = private constant i64 1, section "__llvm_covmap"
@bitcode = private constant i64 2, section ".llvmbc"
@other = private constant i64 3, section "other"
