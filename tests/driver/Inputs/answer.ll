define i32 @answer() {
  ret i32 42
}

define i32 @other(i32 %x) {
  %y = call i32 @answer()
  %z = add i32 %x, %y
  ret i32 %z
}
