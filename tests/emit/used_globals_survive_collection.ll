; RUN: lathe -relocation-model=pic -data-sections -filetype=obj %s -o %t.o
; RUN: %cc %t.o -Wl,--gc-sections -o %t && llvm-nm %t | FileCheck %s --implicit-check-not=dropped
; RUN: lathe -relocation-model=pic -data-sections %s -o %t.s
; RUN: %cc %t.s -Wl,--gc-sections -o %t && llvm-nm %t | FileCheck %s --implicit-check-not=dropped

; CHECK: kept
@kept = internal global i32 1
@dropped = internal global i32 2
@llvm.used = appending global [1 x ptr] [ptr @kept], section "llvm.metadata"
@llvm.compiler.used = appending global [1 x ptr] [ptr @dropped], section "llvm.metadata"

define i32 @main() {
  ret i32 0
}
