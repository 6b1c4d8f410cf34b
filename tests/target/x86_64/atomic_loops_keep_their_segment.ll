; RUN: lathe -O2 -verify-machineinstrs %s -o - | FileCheck %s

; CHECK: movl %gs:8(%rdi)
; CHECK: lock cmpxchgl {{.*}}, %gs:8(%rdi)
define i32 @fetch_or(ptr addrspace(256) %block) {
  %field = getelementptr i8, ptr addrspace(256) %block, i64 8
  %old = atomicrmw or ptr addrspace(256) %field, i32 4 seq_cst
  ret i32 %old
}
