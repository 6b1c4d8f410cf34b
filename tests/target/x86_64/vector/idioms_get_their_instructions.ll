; RUN: lathe -O2 %s -o - | FileCheck %s --check-prefixes=CHECK,SSE2
; RUN: lathe -O2 -mattr=+avx2,+fma %s -o - | FileCheck %s --check-prefixes=CHECK,AVX2

target triple = "x86_64-unknown-linux-gnu"

; CHECK-LABEL: product_of_halves:
; CHECK-NOT:   pand
; CHECK:       pmuludq
; CHECK-NEXT:  retq
define <2 x i64> @product_of_halves(<2 x i64> %a, <2 x i64> %b) {
  %low = and <2 x i64> %a, splat (i64 4294967295)
  %high = lshr <2 x i64> %b, splat (i64 32)
  %product = mul <2 x i64> %low, %high
  ret <2 x i64> %product
}

; CHECK-LABEL: average:
; CHECK:       pavgb
; CHECK-NEXT:  retq
define <16 x i8> @average(<16 x i8> %a, <16 x i8> %b) {
  %x = zext <16 x i8> %a to <16 x i16>
  %y = zext <16 x i8> %b to <16 x i16>
  %rounded = add <16 x i16> %x, splat (i16 1)
  %sum = add <16 x i16> %rounded, %y
  %half = lshr <16 x i16> %sum, splat (i16 1)
  %result = trunc <16 x i16> %half to <16 x i8>
  ret <16 x i8> %result
}

; CHECK-LABEL: high_product:
; CHECK:       pmulhw
; CHECK-NEXT:  retq
define <8 x i16> @high_product(<8 x i16> %a) {
  %x = sext <8 x i16> %a to <8 x i32>
  %product = mul <8 x i32> %x, splat (i32 -1234)
  %high = lshr <8 x i32> %product, splat (i32 16)
  %result = trunc <8 x i32> %high to <8 x i16>
  ret <8 x i16> %result
}

; CHECK-LABEL: clamp_to_bytes:
; CHECK-NOT:   pm{{in|ax}}
; CHECK:       packuswb
define <16 x i8> @clamp_to_bytes(<16 x i16> %a) {
  %raised = call <16 x i16> @llvm.smax.v16i16(<16 x i16> %a, <16 x i16> zeroinitializer)
  %clamped = call <16 x i16> @llvm.umin.v16i16(<16 x i16> %raised, <16 x i16> splat (i16 255))
  %result = trunc <16 x i16> %clamped to <16 x i8>
  ret <16 x i8> %result
}

; CHECK-LABEL: sign_bits:
; CHECK-NOT:   pcmp
; CHECK:       pmovmskb %xmm0
define i16 @sign_bits(<16 x i8> %a) {
  %is_negative = icmp slt <16 x i8> %a, zeroinitializer
  %bits = bitcast <16 x i1> %is_negative to i16
  ret i16 %bits
}

; CHECK-LABEL: greater_float:
; CHECK:       maxps
; CHECK-NEXT:  retq
define <4 x float> @greater_float(<4 x float> %a, <4 x float> %b) {
  %is_greater = fcmp ogt <4 x float> %a, %b
  %result = select <4 x i1> %is_greater, <4 x float> %a, <4 x float> %b
  ret <4 x float> %result
}

; CHECK-LABEL: widen_from_memory:
; SSE2:        movq (%rdi)
; SSE2:        punpcklbw
; AVX2:        vpmovzxbw (%rdi)
; CHECK-NEXT:  retq
define <8 x i16> @widen_from_memory(ptr %from) {
  %bytes = load <8 x i8>, ptr %from, align 1
  %words = zext <8 x i8> %bytes to <8 x i16>
  ret <8 x i16> %words
}

; Only VEX encodings take an operand that is not aligned.
; CHECK-LABEL: unaligned_operand:
; SSE2:        movups (%rdi)
; AVX2:        vpaddd (%rdi)
define <4 x i32> @unaligned_operand(<4 x i32> %a, ptr %from) {
  %b = load <4 x i32>, ptr %from, align 4
  %sum = add <4 x i32> %a, %b
  ret <4 x i32> %sum
}

; CHECK-LABEL: scale_by_loaded:
; SSE2:        shufps $0
; AVX2:        vbroadcastss (%rdi), %ymm
; AVX2-NEXT:   vfmadd231ps
define <8 x float> @scale_by_loaded(<8 x float> %sum, <8 x float> %a, ptr %from) {
  %factor = load float, ptr %from
  %first = insertelement <8 x float> poison, float %factor, i32 0
  %factors = shufflevector <8 x float> %first, <8 x float> poison, <8 x i32> zeroinitializer
  %result = call <8 x float> @llvm.fmuladd.v8f32(<8 x float> %a, <8 x float> %factors, <8 x float> %sum)
  ret <8 x float> %result
}
