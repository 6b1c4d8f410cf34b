; Several indirectbr in one function, with equal and with different destinations, hand on the right phi values.
; RUN: %compare %s
; RUN: %compare %s -relocation-model=static

@equal.labels = internal constant [3 x ptr] [ptr blockaddress(@equal, %add), ptr blockaddress(@equal, %double), ptr blockaddress(@equal, %done)]
@program = internal constant [6 x i8] c"\00\01\01\00\01\02"
@format = private constant [10 x i8] c"%d %d %d\0A\00"
declare i32 @printf(ptr, ...)

define internal ptr @label_at(ptr %pc) {
  %code = load i8, ptr %pc
  %slot = getelementptr ptr, ptr @equal.labels, i8 %code
  %label = load ptr, ptr %slot
  ret ptr %label
}

define i32 @equal(ptr %pc) {
entry:
  %first = call ptr @label_at(ptr %pc)
  indirectbr ptr %first, [label %add, label %double, label %done]
add:
  %add.pc = phi ptr [%pc, %entry], [%add.next, %add], [%double.next, %double]
  %add.x = phi i32 [1, %entry], [%sum, %add], [%twice, %double]
  %sum = add i32 %add.x, 5
  %add.next = getelementptr i8, ptr %add.pc, i64 1
  %add.to = call ptr @label_at(ptr %add.next)
  indirectbr ptr %add.to, [label %double, label %add, label %done]
double:
  %double.pc = phi ptr [%pc, %entry], [%add.next, %add], [%double.next, %double]
  %double.x = phi i32 [2, %entry], [%sum, %add], [%twice, %double]
  %twice = shl i32 %double.x, 1
  %double.next = getelementptr i8, ptr %double.pc, i64 1
  %double.to = call ptr @label_at(ptr %double.next)
  indirectbr ptr %double.to, [label %done, label %add, label %double]
done:
  %result = phi i32 [3, %entry], [%sum, %add], [%twice, %double]
  ret i32 %result
}

; %inner is not defined on the way from the first indirectbr, which must not gain %third as a destination.
define i32 @different(i1 %a, i1 %b, i32 %x) {
entry:
  %to = select i1 %a, ptr blockaddress(@different, %first), ptr blockaddress(@different, %second)
  indirectbr ptr %to, [label %first, label %second]
first:
  %inner = mul i32 %x, 7
  %onward = select i1 %b, ptr blockaddress(@different, %third), ptr blockaddress(@different, %second)
  indirectbr ptr %onward, [label %third, label %second]
second:
  %from = phi i32 [100, %entry], [%inner, %first]
  ret i32 %from
third:
  %negated = sub i32 0, %inner
  ret i32 %negated
}

define i32 @main() {
  %equal = call i32 @equal(ptr @program)
  %p = call i32 @different(i1 true, i1 true, i32 %equal)
  %q = call i32 @different(i1 true, i1 false, i32 %equal)
  %r = call i32 @different(i1 false, i1 true, i32 %equal)
  call i32 (ptr, ...) @printf(ptr @format, i32 %p, i32 %q, i32 %r)
  ret i32 0
}
