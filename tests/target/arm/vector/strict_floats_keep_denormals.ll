; NEON flushes denormals, so a strict function adds with VFP.
; RUN: lathe -O2 -verify-machineinstrs -mtriple=armv7a-linux-gnueabihf -mattr=+neon %s -o - | FileCheck %s

; CHECK-LABEL: plain:
; CHECK: vadd.f32 d0, d0, d1
define <2 x float> @plain(<2 x float> %a, <2 x float> %b) {
  %sum = fadd <2 x float> %a, %b
  ret <2 x float> %sum
}

; CHECK-LABEL: strict:
; CHECK-COUNT-2: vadd.f32 s{{[0-9]+}}
define <2 x float> @strict(<2 x float> %a, <2 x float> %b) strictfp {
  %sum = call <2 x float> @llvm.experimental.constrained.fadd.v2f32(<2 x float> %a, <2 x float> %b,
      metadata !"round.dynamic", metadata !"fpexcept.strict")
  ret <2 x float> %sum
}
