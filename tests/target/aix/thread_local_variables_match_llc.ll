; Nothing here can run them, so the cells, their relocations and the variables' csects are compared with llc's.
; DEFINE: %{relocations} = llvm-readobj --relocations %t.o | grep -o 'R_\(TLS\|RBA\).*' | sed 's/([0-9]*)//' | sort
; DEFINE: %{symbols} = llvm-objdump -t --symbol-description %t.o | grep '\[[TU]L\]' | sed 's/(idx: [0-9]*)//' | sort
; RUN: llc -filetype=obj %s -o %t.o && %{relocations} > %t.relocations && %{symbols} > %t.symbols
; RUN: lathe -verify-machineinstrs -filetype=obj %s -o %t.o
; RUN: %{relocations} | diff %t.relocations - && %{symbols} | diff %t.symbols -
; RUN: FileCheck %s --check-prefix=RELOCATIONS < %t.relocations
; RUN: lathe %s -o - | FileCheck %s
target triple = "powerpc64-ibm-aix"

; RELOCATIONS: R_RBA .__tls_get_addr
; RELOCATIONS: R_TLS general
; RELOCATIONS: R_TLSM general
; RELOCATIONS: R_TLS_IE initial
; RELOCATIONS: R_TLS_LE local
@general = thread_local global i32 4, align 4
@initial = external thread_local(initialexec) global i64
@local = internal thread_local(localexec) global [3 x i32] zeroinitializer, align 4

; CHECK-LABEL: .of_general:
; CHECK-DAG:   ld 3, [[MODULE:L..TM[0-9]+]](2)
; CHECK-DAG:   ld 4, [[OFFSET:L..T[0-9]+]](2)
; CHECK:       bla .__tls_get_addr[PR]
define ptr @of_general() {
  %address = call ptr @llvm.threadlocal.address(ptr @general)
  ret ptr %address
}

; CHECK-LABEL: .of_initial:
; CHECK:       ld [[R:[0-9]+]], [[INITIAL:L..T[0-9]+]](2)
; CHECK-NEXT:  add 3, [[R]], 13
define ptr @of_initial() {
  %address = call ptr @llvm.threadlocal.address(ptr @initial)
  ret ptr %address
}

define ptr @of_local() {
  %address = call ptr @llvm.threadlocal.address(ptr @local)
  ret ptr %address
}

; CHECK:     .lcomm local,12,local[UL],2
; CHECK:     .toc
; CHECK-DAG: [[MODULE]]:{{[[:space:]]+}}.tc {{.*}}[TC],general[TL]@m
; CHECK-DAG: [[OFFSET]]:{{[[:space:]]+}}.tc general[TC],general[TL]{{$}}
; CHECK-DAG: [[INITIAL]]:{{[[:space:]]+}}.tc initial[TC],initial[UL]@ie
; CHECK-DAG: .tc local[TC],local[UL]@le
