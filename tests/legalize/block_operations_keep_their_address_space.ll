; The C library knows only address space 0, so it is never handed a pointer into another.
;
; RUN: split-file %s %t
; RUN: lathe -O0 -verify-machineinstrs -filetype=obj %t/run.ll -o %t/slow.o && %cc %t/slow.o -o %t/slow && %t/slow
; RUN: lathe -O2 -verify-machineinstrs -filetype=obj %t/run.ll -o %t/fast.o && %cc %t/fast.o -o %t/fast && %t/fast
; RUN: not lathe -filetype=null %t/move.ll 2>&1 | FileCheck %s

; CHECK: unsupported: memmove in address space 257

;--- run.ll
; Fills a local through %fs, and copies it back the same way. The word at %fs:0 is the segment's base.
define i32 @main() {
  %filled = alloca [400 x i8]
  %copy = alloca [400 x i8]
  %base = load i64, ptr addrspace(257) null
  %address = ptrtoint ptr %filled to i64
  %distance = sub i64 %address, %base
  %far = inttoptr i64 %distance to ptr addrspace(257)
  call void @llvm.memset.p257.i64(ptr addrspace(257) %far, i8 7, i64 400, i1 false)
  call void @llvm.memcpy.p0.p257.i64(ptr %copy, ptr addrspace(257) %far, i64 400, i1 false)
  %end = getelementptr i8, ptr %copy, i64 396
  %last = load i32, ptr %end, align 1
  %is_wrong = icmp ne i32 %last, u0x07070707
  %status = zext i1 %is_wrong to i32
  ret i32 %status
}

;--- move.ll
define void @f(ptr %to, ptr addrspace(257) %from, i64 %size) {
  call void @llvm.memmove.p0.p257.i64(ptr %to, ptr addrspace(257) %from, i64 %size, i1 false)
  ret void
}
