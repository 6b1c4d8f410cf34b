; What a dominating branch, an assumption or a range says settles later tests, and only where it dominates.
; RUN: lathe opt -O3 %s -o - | FileCheck %s

@global = global i32 0
@weak = extern_weak global i32
declare void @use(i1)
declare void @take(ptr)

; CHECK-LABEL: define {{.*}}@range_from_branch(
; CHECK: @use(i1 true)
; CHECK: icmp slt i32 {{%[^ ,)]+}}, 20
; CHECK: @use(i1 {{%[^ ,)]+}})
define void @range_from_branch(i32 %x) {
  %c = icmp ult i32 %x, 10
  br i1 %c, label %yes, label %after
yes:
  %d = icmp slt i32 %x, 20
  call void @use(i1 %d)
  br label %after
after:
  %e = icmp slt i32 %x, 20
  call void @use(i1 %e)
  ret void
}

; CHECK-LABEL: define {{.*}}@relation_from_branch(
; CHECK: @use(i1 true)
; CHECK: @use(i1 {{%[^ ,)]+}})
define void @relation_from_branch(i32 %x, i32 %y) {
  %c = icmp slt i32 %x, %y
  br i1 %c, label %yes, label %no
yes:
  %d = icmp sge i32 %y, %x
  call void @use(i1 %d)
  ret void
no:
  %e = icmp eq i32 %x, %y
  call void @use(i1 %e)
  ret void
}

; CHECK-LABEL: define {{.*}}@assumed(
; CHECK: and i32 {{%[^ ,)]+}}, 7
define i32 @assumed(i32 %x) {
  %c = icmp sgt i32 %x, -1
  call void @llvm.assume(i1 %c)
  %r = srem i32 %x, 8
  ret i32 %r
}

; CHECK-LABEL: define {{.*}}@ranged(
; CHECK: ret i1 false
define i1 @ranged(i8 noundef range(i8 1, 5) %x) {
  %r = icmp eq i8 %x, 0
  ret i1 %r
}

; CHECK-LABEL: define {{.*}}@addresses(
; CHECK: @use(i1 false)
; CHECK: @use(i1 true)
; CHECK: @use(i1 false)
; CHECK: @use(i1 {{%[^ ,)]+}})
define void @addresses() {
  %s = alloca i32
  call void @take(ptr %s)
  %a = icmp eq ptr %s, null
  call void @use(i1 %a)
  %b = icmp ne ptr @global, null
  call void @use(i1 %b)
  %c = icmp eq ptr %s, @global
  call void @use(i1 %c)
  %d = icmp eq ptr @weak, null
  call void @use(i1 %d)
  ret void
}

; CHECK-LABEL: define {{.*}}@counter_is_not_negative(
; CHECK: @use(i1 false)
define void @counter_is_not_negative(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %c = icmp slt i32 %i, 0
  call void @use(i1 %c)
  %next = add nsw i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
