; RUN: split-file %s %t
; RUN: not lathe -mtriple=hexagon-unknown-elf %t/section.ll -o - 2>&1 | FileCheck %s --check-prefix=ABI
; RUN: not %lathe -mcpu=hexagonv5 %t/section.ll -o - 2>&1 | FileCheck %s --check-prefix=PROCESSOR
; RUN: not %lathe -mattr=+hvx %t/vector.ll -o - 2>&1 | FileCheck %s --check-prefix=HVX
; RUN: not %lathe %t/section.ll -o - 2>&1 | FileCheck %s --check-prefix=SECTION
; RUN: %lathe %t/section.ll -filetype=obj -o - | llvm-readelf -S - | FileCheck %s --check-prefix=OBJECT
; RUN: %lathe %t/accent.ll -o - | %assemble -filetype=obj | llvm-readelf -S -s - | FileCheck %s --check-prefix=ACCENT

; ABI:       unsupported: the ABI of 'hexagon-unknown-elf'
; PROCESSOR: unsupported: the processor 'hexagonv5'
; HVX:       unsupported: HVX
; SECTION:   unsupported: a section or a comdat with a quote
; OBJECT:    a"b
; ACCENT:    café; #
; ACCENT:    thé "1"

;--- vector.ll
define void @f(<32 x i32> %v) {
  ret void
}
;--- section.ll
@x = global i32 1, section "a\22b"
;--- accent.ll
@"th\C3\A9 \221\22" = global i32 1, section "caf\C3\A9; #"
