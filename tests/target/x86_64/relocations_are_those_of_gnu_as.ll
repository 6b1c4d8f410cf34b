; The encoder and the printer must mean the same by every kind of symbol operand.
;
; DEFINE: %{flags} =
; DEFINE: %{list} = llvm-readelf -r - | awk '/^Relocation section/ { on = /rela.text/ } on && /R_X86/ { print $1, $3, $5, $6, $7 }'
; DEFINE: %{check} = lathe %{flags} -filetype=obj %s -o - | %{list} > %t.direct && \
; DEFINE:   lathe %{flags} %s -o %t.s && as %t.s -o %t.o && cat %t.o | %{list} > %t.text && diff %t.direct %t.text
;
; REDEFINE: %{flags} = -relocation-model=pic
; RUN: %{check}
; RUN: FileCheck %s --check-prefix=PIC < %t.direct
; REDEFINE: %{flags} = -relocation-model=static
; RUN: %{check}
; RUN: FileCheck %s --check-prefix=STATIC < %t.direct

; PIC-DAG: R_X86_64_PC32 near - 8
; PIC-DAG: R_X86_64_REX_GOTPCRELX far - 4
; PIC-DAG: R_X86_64_PLT32 callee - 4
; PIC-DAG: R_X86_64_TLSGD general - 4
; PIC-DAG: R_X86_64_GOTTPOFF initial - 4
; PIC-DAG: R_X86_64_TPOFF32 local + 0
; STATIC-DAG: R_X86_64_32S near + 0
; STATIC-DAG: R_X86_64_32 near + 0

@near = external dso_local global [8 x i32]
@far = external global i32
@general = external thread_local global i32
@initial = external thread_local(initialexec) global i32
@local = external dso_local thread_local(localexec) global i32

declare void @callee(ptr)

define void @f(i64 %i) {
  store volatile i32 1000, ptr @near
  %element = getelementptr i32, ptr @near, i64 %i
  store volatile i32 1, ptr %element
  store volatile i32 1, ptr @far
  store volatile i32 1, ptr @general
  store volatile i32 1, ptr @initial
  store volatile i32 1, ptr @local
  call void @callee(ptr @near)
  ret void
}
