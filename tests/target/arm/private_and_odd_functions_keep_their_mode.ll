; RUN: %compare %s --target=thumb
; RUN: %compare %s --target=arm

@table = global [3 x ptr] [ptr @Private, ptr @"odd name", ptr @second_name]
@second_name = private alias i32 (i32), ptr @Private

define private i32 @Private(i32 %x) "target-features"="+thumb-mode" {
  %y = add i32 %x, 3
  ret i32 %y
}

define internal i32 @"odd name"(i32 %x) "target-features"="+thumb-mode" {
  %y = shl i32 %x, 1
  ret i32 %y
}

define i32 @apply(ptr %function, i32 %x) noinline {
  %y = call i32 %function(i32 %x)
  ret i32 %y
}

define i32 @main() {
  %first = load volatile ptr, ptr @table
  %second = load volatile ptr, ptr getelementptr (ptr, ptr @table, i32 1)
  %third = load volatile ptr, ptr getelementptr (ptr, ptr @table, i32 2)
  %a = call i32 %first(i32 1)
  %b = call i32 %second(i32 %a)
  %c = call i32 %third(i32 %b)
  %d = call i32 @Private(i32 %c)
  %e = call i32 @"odd name"(i32 %d)
  %f = call i32 @apply(ptr @Private, i32 %e)
  %g = call i32 @apply(ptr @"odd name", i32 %f)
  ret i32 %g
}
