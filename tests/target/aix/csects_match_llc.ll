; Each symbol has the class, type, alignment, binding and visibility that llc gives it, and data its length too.
; DEFINE: %{symbols} = llvm-readobj --symbols %t.o | %python %S/Inputs/list_symbols.py
; RUN: llc -filetype=obj %s -o %t.o && %{symbols} > %t.expected
; RUN: lathe -filetype=obj %s -o %t.o && %{symbols} | diff %t.expected -
; RUN: FileCheck %s --check-prefix=OBJECT < %t.expected
; RUN: lathe %s -o - | FileCheck %s --strict-whitespace
target triple = "powerpc64-ibm-aix"

; OBJECT: x_common .bss 0x0 C_EXT XTY_CM XMC_RW 4 24

; CHECK:      .extern	x_undefined[UA]
; CHECK:      .weak	x_missing[UA]
; CHECK:      .extern	x_callee[DS]
; CHECK:      .extern	.x_callee[PR]
@x_undefined = external global i32
@x_missing = extern_weak global i32
declare void @x_callee()

; CHECK:      .globl	.x_function,protected
; CHECK-NEXT: .x_function:
; CHECK:      ld 3, L..T{{[0-9]+}}(2)
; CHECK:      bl .x_callee[PR]
; CHECK-NEXT: nop
; CHECK:      .csect	x_function[DS],3
; CHECK:      .vbyte	8, .x_function
; CHECK-NEXT: .vbyte	8, TOC[TC0]
define protected void @x_function() {
  call void @x_callee(ptr @x_undefined)
  ret void
}

; CHECK:      .csect	x_bytes[RO],2
; CHECK-NEXT: .globl	x_bytes[RO]
; CHECK-NEXT: .byte	"plain"
; CHECK-NEXT: .byte	34,92,10,255
; CHECK-NEXT: .byte	"text"
@x_bytes = constant [13 x i8] c"plain\22\5C\0A\FFtext", align 4
; CHECK:      .csect	x_pointers[RW],3
; CHECK:      .vbyte	8, x_bytes[RO]+1
; CHECK-NEXT: .vbyte	8, x_missing[UA]
; CHECK-NEXT: .vbyte	8, x_callee[DS]
@x_pointers = constant [3 x ptr] [ptr getelementptr (i8, ptr @x_bytes, i64 1), ptr @x_missing, ptr @x_callee], align 8
; CHECK:      .weak	x_weak[RW],hidden
; CHECK:      x_alias:
; CHECK-NEXT: .byte	1,2,3,4
@x_weak = weak hidden global i32 u0x01020304, align 4
; CHECK:      .comm	x_common[RW],24,4
@x_common = common global [3 x i64] zeroinitializer, align 16
; CHECK-NEXT: .lcomm	x_local,5,x_local[BS],5
@x_local = internal global [5 x i8] zeroinitializer, align 32
; CHECK:      .rename	_Renamed..x_5fodd_20name[RW],"x_odd name"
@"x_odd name" = global i64 0, align 8
; CHECK:      .rename	x_section..[RW],"x_section"
; CHECK:      x_labelled:
@x_labelled = global i32 1, section "x_section", align 4
@x_alias = alias i32, ptr @x_weak
@x_function_alias = alias void (), ptr @x_function
; CHECK:      .toc
; CHECK:      .tc	x_undefined[TC],x_undefined[UA]
