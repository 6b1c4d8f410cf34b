; Everything but the size of the code, which differs, must decode as it does from llc's object.
; DEFINE: %{decode} = llvm-objdump -d --traceback-table %t.o | grep -o '[#] .*\|[[:blank:]][-+][a-zA-Z].*' | grep -v 'TableOffset\|Padding'
; RUN: llc -filetype=obj %s -o %t.o && %{decode} > %t.expected
; RUN: lathe -filetype=obj %s -o %t.o && %{decode} | diff %t.expected -
; RUN: FileCheck %s < %t.expected
target triple = "powerpc64-ibm-aix"

declare void @use(ptr)

define void @nothing() { ret void }

; CHECK: ParmsType = i, d, f, i, i
define double @mixed(i32 %a, double %b, float %c, ptr byval([12 x i8]) %d) {
  %sum = fadd double %b, %b
  ret double %sum
}

; CHECK: ParmsType = v, i, v, v
; CHECK: VectorParmsInfoString = vf, vc, vs
define <4 x float> @vectors(<4 x float> %a, i64 %b, <16 x i8> %c, <8 x i16> %d) {
  %sum = fadd <4 x float> %a, %a
  ret <4 x float> %sum
}

; CHECK: NumOfFPRsSaved = 3
; CHECK: NumOfGPRsSaved = 12
define void @saves() {
  call void asm sideeffect "", "~{r20},~{f29}"()
  ret void
}

; CHECK: NumOfGPRsSaved = 2
; CHECK: AllocaRegister = 31
define i64 @dynamic(i64 %size) {
  %room = alloca i8, i64 %size
  call void @use(ptr %room)
  ret i64 %size
}
