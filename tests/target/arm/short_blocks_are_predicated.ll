; RUN: lathe %s -mtriple=thumbv7-linux-gnueabihf -verify-machineinstrs -o - | FileCheck %s --check-prefixes=CHECK,THUMB
; RUN: lathe %s -mtriple=armv7-linux-gnueabihf -verify-machineinstrs -o - | FileCheck %s --implicit-check-not='{{^.it}}'

; CHECK-LABEL: triangle:
; CHECK:       cmp r0, r1
; THUMB-NEXT:  it lt
; CHECK-NEXT:  strlt r0, [r2]
; CHECK:       str r1, [r3]
define void @triangle(i32 %a, i32 %b, ptr %p, ptr %q) {
  %less = icmp slt i32 %a, %b
  br i1 %less, label %then, label %join
then:
  store i32 %a, ptr %p
  br label %join
join:
  store i32 %b, ptr %q
  ret void
}

; CHECK-LABEL: diamond:
; CHECK:       cmp r0, r1
; THUMB-NEXT:  ite
; CHECK-DAG:   strlo r0, [r2]
; CHECK-DAG:   strhhs r1, [r2]
; CHECK:       str r1, [r3]
define void @diamond(i32 %a, i32 %b, ptr %p, ptr %q) {
  %less = icmp ult i32 %a, %b
  br i1 %less, label %then, label %else
then:
  store i32 %a, ptr %p
  br label %join
else:
  %half = trunc i32 %b to i16
  store i16 %half, ptr %p
  br label %join
join:
  store i32 %b, ptr %q
  ret void
}

declare void @work(i32)

; CHECK-LABEL: early_return:
; CHECK:       cmp r0, #7
; THUMB-NEXT:  it eq
; CHECK-NEXT:  bxeq lr
define void @early_return(i32 %a) {
  %done = icmp eq i32 %a, 7
  br i1 %done, label %exit, label %more
exit:
  ret void
more:
  call void @work(i32 1)
  call void @work(i32 2)
  ret void
}

; Only where the flags are dead does Thumb take the short form that sets them.
; THUMB-LABEL: narrow:
; THUMB:       subs r{{[0-7]}}, r0, r1
; THUMB-NEXT:  lsls r0, r{{[0-7]}}, #3
define i32 @narrow(i32 %a, i32 %b) {
  %difference = sub i32 %a, %b
  %scaled = shl i32 %difference, 3
  ret i32 %scaled
}
