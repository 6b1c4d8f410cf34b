; RUN: lathe -mtriple=x86_64-linux-musl -filetype=null %s
; RUN: not lathe -mtriple=x86_64-unknown-freebsd -filetype=null %s 2>&1 | FileCheck %s --check-prefix=GUARD
; RUN: not lathe -mtriple=x86_64-linux-android -filetype=null %s 2>&1 | FileCheck %s --check-prefix=TLS

; GUARD: unsupported: stack protectors, for the triple 'x86_64-unknown-freebsd'
; TLS: unsupported: emulated thread-local storage

@t = thread_local global i32 0

define void @f() sspreq {
  ret void
}
