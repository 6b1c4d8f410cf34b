; A Thumb function's address is odd, and an odd offset must carry out of that bit.
; RUN: %compare %s --target=thumb

define internal void @function() noinline {
  ret void
}

@address = global ptr @function

define i32 @main() {
  %plain = load volatile i32, ptr @address
  store volatile ptr getelementptr (i8, ptr @function, i32 5), ptr @address
  %moved = load volatile i32, ptr @address
  %distance = sub i32 %moved, %plain
  ret i32 %distance
}
