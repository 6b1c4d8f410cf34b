; RUN: %lathe -O2 %s -o %t.s
; RUN: FileCheck %s < %t.s
; RUN: %assemble %t.s

; CHECK-LABEL: hardware_loop:
; CHECK:       loop0(
; CHECK:       = memw(r{{[0-9]+}}++#4)
; CHECK:       [[SUM:r[0-9]+]] = add([[SUM]],r{{[0-9]+}}) }:endloop0
define i32 @hardware_loop(ptr %p, i32 %n) nounwind {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %sum = phi i32 [0, %entry], [%more, %loop]
  %q = phi ptr [%p, %entry], [%after, %loop]
  %x = load i32, ptr %q
  %after = getelementptr inbounds i32, ptr %q, i32 1
  %more = add i32 %sum, %x
  %next = add nuw nsw i32 %i, 1
  %c = icmp eq i32 %next, %n
  br i1 %c, label %done, label %loop
done:
  ret i32 %more
}

; CHECK-LABEL: new_value_store:
; CHECK:       [[R:r[0-9]+]] = xor(r1,r2)
; CHECK-NOT:   }
; CHECK:       memw(r0+#0) = [[R]].new
define void @new_value_store(ptr %p, i32 %a, i32 %b) nounwind {
  %x = xor i32 %a, %b
  store i32 %x, ptr %p
  ret void
}

; CHECK-LABEL: predicated_store:
; CHECK:       [[P:p[0-3]]] = {{!?}}cmp.
; CHECK-NOT:   }
; CHECK:       if ({{!?}}[[P]].new) memw(r0+#0) = r1
define void @predicated_store(ptr %p, i32 %a, i32 %b) nounwind {
  %c = icmp sgt i32 %a, %b
  br i1 %c, label %store, label %done
store:
  store i32 %a, ptr %p
  br label %done
done:
  ret void
}

; CHECK-LABEL: extended_constant:
; CHECK:       r0 = add(r0,##305419896)
define i32 @extended_constant(i32 %a) nounwind {
  %x = add i32 %a, 305419896
  ret i32 %x
}

; CHECK-LABEL: pairs:
; CHECK:       r1:0 = add(r1:0,r3:2)
define i64 @pairs(i64 %a, i64 %b) nounwind {
  %x = add i64 %a, %b
  ret i64 %x
}

; CHECK-LABEL: floats:
; CHECK:       r0 = sfadd(r0,r1)
define float @floats(float %a, float %b) nounwind {
  %x = fadd float %a, %b
  ret float %x
}

; Only two slots reach memory.
; CHECK-LABEL:   three_loads:
; CHECK-COUNT-2: = memw(
; CHECK-NOT:     = memw(
; CHECK:         }
; CHECK:         = memw(
define i32 @three_loads(ptr %p, ptr %q, ptr %r) nounwind {
  %a = load i32, ptr %p
  %b = load i32, ptr %q
  %c = load i32, ptr %r
  %ab = xor i32 %a, %b
  %abc = and i32 %ab, %c
  ret i32 %abc
}
