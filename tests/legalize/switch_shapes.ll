; A switch becomes a table, bit tests or a tree, as its cases suit.
; RUN: lathe -O2 %s -o - | FileCheck %s

declare void @a()
declare void @b()
declare void @c()
declare void @d()

; CHECK-LABEL: table_without_range_check:
; CHECK-NOT: cmp
; CHECK: jmp{{q?}} *
define void @table_without_range_check(i32 %x) {
  switch i32 %x, label %never [i32 0, label %a  i32 1, label %b  i32 2, label %c  i32 3, label %d]
a:
  call void @a()
  ret void
b:
  call void @b()
  ret void
c:
  call void @c()
  ret void
d:
  call void @d()
  ret void
never:
  unreachable
}

; CHECK-LABEL: dominant_case_first:
; CHECK-NOT: jmp
; CHECK: cmpl $2, %edi
; CHECK: jmp{{q?}} *
define void @dominant_case_first(i32 %x) {
  switch i32 %x, label %done [i32 0, label %a  i32 1, label %b  i32 2, label %c  i32 3, label %d], !prof !0
a:
  call void @a()
  ret void
b:
  call void @b()
  ret void
c:
  call void @c()
  ret void
d:
  call void @d()
  ret void
done:
  ret void
}

; Tab, line feed, carriage return and space.
; CHECK-LABEL: bit_test:
; CHECK: $4294977024
; CHECK-NOT: jmp{{q?}} *
define void @bit_test(i32 %x) {
  switch i32 %x, label %done [i32 9, label %a  i32 10, label %a  i32 13, label %a  i32 32, label %a]
a:
  call void @a()
  ret void
done:
  ret void
}

!0 = !{!"branch_weights", i32 1, i32 1, i32 1, i32 1000, i32 1}
