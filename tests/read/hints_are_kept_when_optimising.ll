; RUN: lathe -O2 -print-after=read -filetype=null -verify-machineinstrs %s 2>&1 | FileCheck %s
; RUN: llvm-as < %s | lathe -O2 -print-after=read -filetype=null 2>&1 | FileCheck %s
; RUN: lathe opt -O0 %s | FileCheck %s --check-prefix=PLAIN --implicit-check-not=llvm.assume --implicit-check-not=prof
; PLAIN: define

declare noundef i32 @digit()
declare void @touches(ptr captures(none) readonly, ptr captures(address) writeonly) memory(argmem: readwrite) willreturn

; CHECK-LABEL: define void @assumes(
; CHECK: [[DISTANCE:%.*]] = add i8 %a0, 2
; CHECK: icmp ult i8 [[DISTANCE]], 7
; CHECK-NEXT: @llvm.assume(
; CHECK-NEXT: @llvm.assume(i1 %a2)
; CHECK-NEXT: [[DIGIT:%.*]] = call i32 @digit()
; CHECK-NEXT: icmp ult i32 [[DIGIT]], 10
; CHECK-NEXT: @llvm.assume(
; CHECK-NEXT: @touches(ptr captures(none) readonly %a3, ptr writeonly %a3) willreturn memory(argmem: readwrite,
define void @assumes(i8 noundef range(i8 -2, 5) %a, i8 range(i8 0, 2) %may_be_poison, i1 %holds, ptr %p) {
  call void @llvm.assume(i1 %holds)
  call noundef range(i32 0, 10) i32 @digit()
  call void @touches(ptr %p, ptr %p)
  ret void
}

; CHECK-LABEL: define void @expects(
; CHECK: br i1 {{.*}}!"branch_weights", i32 1, i32 2000}
; CHECK: switch
; CHECK: !"branch_weights", i32 1, i32 1, i32 2000}
define void @expects(i64 %x, i32 %y) {
  %seldom = call i64 @llvm.expect.i64(i64 %x, i64 0)
  %test = icmp ne i64 %seldom, 0
  br i1 %test, label %rare, label %done
rare:
  %mostly = call i32 @llvm.expect.i32(i32 %y, i32 7)
  switch i32 %mostly, label %done [ i32 3, label %rare
                                    i32 7, label %done ]
done:
  ret void
}
