; A comparison and its jump fuse in the packet of the instruction that feeds them, but only where that is legal.
; RUN: %lathe -O2 %s -o %t.s
; RUN: FileCheck %s < %t.s
; RUN: %assemble %t.s

declare void @first()
declare void @second()

; CHECK-LABEL: with_constant:
; CHECK:       [[R:r[0-9]+]] = memw(r{{[0-9]+}}+#0)
; CHECK-NOT:   }
; CHECK:       if ({{!?}}cmp.eq([[R]].new,#5)) jump
define void @with_constant(ptr %p) nounwind {
  %x = load i32, ptr %p
  %c = icmp eq i32 %x, 5
  br i1 %c, label %yes, label %no
yes:
  tail call void @first()
  ret void
no:
  tail call void @second()
  ret void
}

; The new value is always written first.
; CHECK-LABEL: with_register:
; CHECK:       [[R:r[0-9]+]] = memw(r{{[0-9]+}}+#0)
; CHECK-NOT:   }
; CHECK:       if ({{!?}}cmp.gtu(r1,[[R]].new)) jump
define void @with_register(ptr %p, i32 %y) nounwind {
  %x = load i32, ptr %p
  %c = icmp ult i32 %x, %y
  br i1 %c, label %yes, label %no
yes:
  tail call void @first()
  ret void
no:
  tail call void @second()
  ret void
}

; A store that takes the place of a block reads the predicate too.
; CHECK-LABEL: live_predicate:
; CHECK-NOT:   .new,
; CHECK:       if ({{!?}}p{{[0-3](.new)?}}) jump
; CHECK-NOT:   .new,
; CHECK:       .size
define void @live_predicate(ptr %p, i32 %a, i32 %b) nounwind {
entry:
  %x = load i32, ptr %p
  %c = icmp eq i32 %x, 5
  br i1 %c, label %yes, label %no, !prof !{!"branch_weights", i32 1, i32 100}
yes:
  store volatile i32 %a, ptr %p
  br label %join
no:
  call void asm sideeffect "", ""()
  br label %join
join:
  tail call void @first()
  ret void
}

; The feeder writes a pair.
; CHECK-LABEL: wide_feeder:
; CHECK-NOT:   .new,
; CHECK:       if ({{!?}}p{{[0-3](.new)?}}) jump
; CHECK-NOT:   .new,
; CHECK:       .size
define void @wide_feeder(i32 %a, i32 %b, ptr %p) nounwind {
  %q = load volatile i64, ptr %p, align 8
  %x = trunc i64 %q to i32
  %c = icmp eq i32 %x, 5
  br i1 %c, label %yes, label %no
yes:
  tail call void @first()
  ret void
no:
  tail call void @second()
  ret void
}

; The feeder is predicated.
; CHECK-LABEL: predicated_feeder:
; CHECK-NOT:   .new,
; CHECK:       if ({{!?}}p{{[0-3](.new)?}}) jump
; CHECK-NOT:   .new,
; CHECK:       .size
define void @predicated_feeder(i32 %a, i32 %b, i32 %d) nounwind {
  %t = icmp sgt i32 %d, 9
  %x = select i1 %t, i32 %a, i32 %b
  %c = icmp eq i32 %x, 5
  br i1 %c, label %yes, label %no
yes:
  tail call void @first()
  ret void
no:
  tail call void @second()
  ret void
}

; The feeder is a floating-point instruction.
; CHECK-LABEL: floating_feeder:
; CHECK-NOT:   .new,
; CHECK:       if ({{!?}}p{{[0-3](.new)?}}) jump
; CHECK-NOT:   .new,
; CHECK:       .size
define void @floating_feeder(float %a, float %b) nounwind {
  %f = fadd float %a, %b
  %x = bitcast float %f to i32
  %c = icmp eq i32 %x, 5
  br i1 %c, label %yes, label %no
yes:
  tail call void @first()
  ret void
no:
  tail call void @second()
  ret void
}

; Only one operand can be new.
; CHECK-LABEL: two_feeders:
; CHECK-NOT:   .new,
; CHECK:       if ({{!?}}p{{[0-3](.new)?}}) jump
; CHECK-NOT:   .new,
; CHECK:       .size
define void @two_feeders(ptr %p, ptr %q) nounwind {
  %x = load i32, ptr %p
  %y = load i32, ptr %q
  %c = icmp eq i32 %x, %y
  br i1 %c, label %yes, label %no
yes:
  tail call void @first()
  ret void
no:
  tail call void @second()
  ret void
}

; A store between them needs the slot of the jump.
; CHECK-LABEL: conflicting_store:
; CHECK-NOT:   .new,
; CHECK:       if ({{!?}}p{{[0-3](.new)?}}) jump
; CHECK-NOT:   .new,
; CHECK:       .size
define void @conflicting_store(ptr %p, ptr %q) nounwind {
  %x = load i32, ptr %p
  store i32 %x, ptr %q
  %c = icmp eq i32 %x, 5
  br i1 %c, label %yes, label %no
yes:
  tail call void @first()
  ret void
no:
  tail call void @second()
  ret void
}

; The constant has more than five bits.
; CHECK-LABEL: large_constant:
; CHECK-NOT:   .new,
; CHECK:       if ({{!?}}p{{[0-3](.new)?}}) jump
; CHECK-NOT:   .new,
; CHECK:       .size
define void @large_constant(ptr %p) nounwind {
  %x = load i32, ptr %p
  %c = icmp eq i32 %x, 32
  br i1 %c, label %yes, label %no
yes:
  tail call void @first()
  ret void
no:
  tail call void @second()
  ret void
}

; Both targets are more than 1 KiB away from one another.
; CHECK-LABEL: far_target:
; CHECK-NOT:   .new,
; CHECK:       if ({{!?}}p{{[0-3](.new)?}}) jump
; CHECK-NOT:   .new,
; CHECK:       .size
define void @far_target(ptr %p) nounwind {
  %x = load i32, ptr %p
  %c = icmp eq i32 %x, 5
  br i1 %c, label %yes, label %no
yes:
  call void asm sideeffect ".space 2048", ""()
  tail call void @first()
  ret void
no:
  call void asm sideeffect ".space 2052", ""()
  tail call void @second()
  ret void
}
