; RUN: lathe -O2 -mtriple=x86_64-linux-gnu -verify-machineinstrs %s -o - | FileCheck %s --implicit-check-not=__stack_chk_fail

declare void @use(ptr)

; CHECK-LABEL: basic_with_characters:
; CHECK: %fs:40
; CHECK: __stack_chk_fail
define void @basic_with_characters() ssp {
  %local = alloca { i32, [8 x i8] }
  call void @use(ptr %local)
  ret void
}

; CHECK-LABEL: basic_with_integers:
define void @basic_with_integers() ssp {
  %local = alloca [8 x i32]
  call void @use(ptr %local)
  ret void
}

; CHECK-LABEL: strong_with_an_address_taken:
; CHECK: __stack_chk_fail
define void @strong_with_an_address_taken() sspstrong {
  %local = alloca i32
  call void @use(ptr %local)
  ret void
}

; CHECK-LABEL: strong_with_a_plain_local:
define void @strong_with_a_plain_local() sspstrong {
  %local = alloca i32
  store volatile i32 1, ptr %local
  ret void
}

; CHECK-LABEL: checks_before_a_tail_call:
; CHECK: cmpq
; CHECK: jmp use
; CHECK: __stack_chk_fail
define void @checks_before_a_tail_call(ptr %p) sspreq {
  musttail call void @use(ptr %p)
  ret void
}
