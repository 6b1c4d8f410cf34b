; RUN: %compare %s --target=ppc64
; RUN: %compare %s --target=ppc64le
; RUN: %compare %s --target=ppc64 -relocation-model=static
; RUN: %compare %s --target=ppc64le -relocation-model=static
; A function that has no name in the object still has a local entry point, or a descriptor.

@total = dso_local global i32 5
@format = private constant [4 x i8] c"%d\0A\00"
@table = constant [4 x ptr] [ptr @Hidden, ptr @0, ptr @second_name, ptr @abs]
@odd_width = global i24 u0x010203
@second_name = private alias i32 (i32), ptr @0

declare signext i32 @printf(ptr, ...)
declare signext i32 @abs(i32 signext)

define private signext i32 @Hidden(i32 signext %by) noinline {
  %old = load i32, ptr @total
  %new = add i32 %old, %by
  store i32 %new, ptr @total
  ret i32 %new
}

define internal signext i32 @0(i32 signext %by) noinline section "elsewhere" {
  %sum = call signext i32 @Hidden(i32 signext %by)
  %wide = load i24, ptr @odd_width
  %low = zext i24 %wide to i32
  %result = xor i32 %sum, %low
  ret i32 %result
}

define signext i32 @main() {
entry:
  %first = call signext i32 @second_name(i32 signext 2)
  br label %loop
loop:
  %index = phi i64 [0, %entry], [%next, %loop]
  %value = phi i32 [%first, %entry], [%result, %loop]
  %cell = getelementptr ptr, ptr @table, i64 %index
  %function = load volatile ptr, ptr %cell
  %result = call signext i32 %function(i32 signext %value)
  call signext i32 (ptr, ...) @printf(ptr @format, i32 signext %result)
  %next = add i64 %index, 1
  %done = icmp eq i64 %next, 4
  br i1 %done, label %exit, label %loop
exit:
  ret i32 0
}
