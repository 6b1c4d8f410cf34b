; RUN: lathe -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: llvm-objdump -t %t.o > %t.symbols
; RUN: FileCheck %s --check-prefixes=CHECK,SHARED < %t.symbols
; RUN: lathe -relocation-model=pic %s -o - | as -o %t.o
; RUN: llvm-objdump -t %t.o | FileCheck %s --check-prefixes=CHECK,SHARED
; RUN: lathe -function-sections -data-sections -filetype=obj %s -o - | llvm-objdump -t - \
; RUN:   | FileCheck %s --check-prefixes=CHECK,OWN
; RUN: lathe -code-model=medium -filetype=obj %s -o - | llvm-objdump -t - | FileCheck %s --check-prefix=MEDIUM

; CHECK-DAG: l O .rodata.str1.1 {{0*}}3 string
@string = internal unnamed_addr constant [3 x i8] c"hi\00", align 1
; CHECK-DAG: l O .rodata.str2.2 {{0*}}4 wide
@wide = internal unnamed_addr constant [2 x i16] [i16 256, i16 0], align 2
; CHECK-DAG: l O .rodata.cst8 {{0*}}8 number
@number = internal unnamed_addr constant i64 1
; SHARED-DAG: g O .rodata {{0*}}8 has_address
; OWN-DAG: g O .rodata.has_address {{0*}}8 has_address
@has_address = constant i64 1
; SHARED-DAG: g O .data.rel.ro {{0*}}8 pointer
; OWN-DAG: g O .rodata.pointer {{0*}}8 pointer
@pointer = constant ptr @hidden
; SHARED-DAG: g O .data {{0*}}4 .hidden hidden
@hidden = hidden global i32 1
; SHARED-DAG: w O .data {{0*}}4 .protected weak
@weak = weak protected global i32 1
; SHARED-DAG: g O .bss 0000000200000000 huge
; MEDIUM: g O .lbss 0000000200000000 huge
@huge = global [8589934592 x i8] zeroinitializer
; SHARED-DAG: g {{ *}}.tbss {{0*}}4 thread
@thread = thread_local global i32 0
; CHECK-DAG: O *COM* {{[0-9]+}} common
@common = common global i32 0
; CHECK-DAG: g O my section {{0*}}4 named
@named = global i32 0, section "my section"
; CHECK-DAG: g O my section {{0*}}4 named_constant
@named_constant = constant i32 1, section "my section"

; SHARED-DAG: g F .text {{[0-9a-f]+}} function
; OWN-DAG: g F .text.function {{[0-9a-f]+}} function
define void @function() {
  ret void
}

; SHARED-DAG: g F .text.unlikely {{[0-9a-f]+}} seldom
define void @seldom() cold {
  ret void
}

; RUN: not grep -E 'unused|elsewhere|unseen' %t.symbols
declare void @unused()
@elsewhere = available_externally constant i32 1
@unseen = private global i32 1
