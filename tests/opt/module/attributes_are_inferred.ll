; RUN: lathe opt -O3 -verify-machineinstrs %s -o %t.ll && opt -passes=verify -disable-output %t.ll
; RUN: FileCheck %s < %t.ll

@global = global ptr null
declare void @unknown()
declare i32 @personality(...)
declare i64 @strlen(ptr)

define i32 @computes(i32 %x, i32 %unused) noinline {
  ret i32 %x
}
define void @copies(ptr %to, ptr %from) noinline {
  %x = load i32, ptr %from
  store i32 %x, ptr %to
  ret void
}
define void @keeps(ptr %p) noinline {
  store ptr %p, ptr @global
  ret void
}
; After its first trip the loop writes through a pointer that it loaded.
define void @walks(ptr %first) noinline {
entry:
  br label %loop
loop:
  %node = phi ptr [ %first, %entry ], [ %next, %loop ]
  %next = load ptr, ptr %node
  store ptr null, ptr %node
  %more = icmp ne ptr %next, null
  br i1 %more, label %loop, label %done
done:
  ret void
}
define weak void @replaceable(ptr %p) {
  ret void
}
define void @catches_some() noinline personality ptr @personality {
  invoke void @unknown() to label %done unwind label %pad
pad:
  landingpad { ptr, i32 } catch ptr @global
  br label %done
done:
  ret void
}
define void @spins() noinline {
  br label %loop
loop:
  br label %loop
}

; CHECK-LABEL: define void @caller(
; CHECK: call i32 @computes(i32 %a2, i32 undef) nounwind willreturn memory(none)
; CHECK: call i64 @strlen(ptr captures(none) readonly %a0) nounwind willreturn memory(argmem: read)
; CHECK: call void @copies(ptr captures(none) writeonly %a0, ptr captures(none) readonly %a1) nounwind willreturn memory(argmem: readwrite
; CHECK: call void @keeps(ptr %a0) nounwind willreturn memory(write)
; CHECK: call void @walks(ptr %a0) nounwind{{$}}
; CHECK: call void @replaceable(ptr %a0){{$}}
; CHECK: call void @catches_some(){{$}}
; CHECK: call void @spins() nounwind noreturn{{$}}
; CHECK-NEXT: unreachable
; CHECK-NEXT: }
define void @caller(ptr %a, ptr %b, i32 %x) personality ptr @personality {
  %y = call i32 @computes(i32 %x, i32 %x)
  store volatile i32 %y, ptr @global
  %length = call i64 @strlen(ptr %a)
  store volatile i64 %length, ptr @global
  invoke void @copies(ptr %a, ptr %b) to label %next unwind label %pad
next:
  call void @keeps(ptr %a)
  call void @walks(ptr %a)
  call void @replaceable(ptr %a)
  call void @catches_some()
  call void @spins()
  ret void
pad:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
}
