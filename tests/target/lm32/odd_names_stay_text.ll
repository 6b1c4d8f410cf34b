; A name may be that of a register or of an operator on addresses, or hold the assembler's punctuation.
; RUN: %run %s --level=O0 --level=O2 -function-sections -data-sections

@r1 = global i32 1
@sp = internal global i32 2
@hi = global ptr @sp
@"a) + (b" = global i32 3

define i32 @ra() noinline {
  %a = load volatile i32, ptr @r1
  ret i32 %a
}

define internal i32 @lo() noinline {
  %pointer = load volatile ptr, ptr @hi
  %a = load volatile i32, ptr %pointer
  ret i32 %a
}

define i32 @"x; y # \22z\22"() noinline {
  %a = load volatile i32, ptr @"a) + (b"
  ret i32 %a
}

define i32 @gp() noinline {
  %a = tail call i32 @ra()
  ret i32 %a
}

define i32 @main() {
  %a = call i32 @gp()
  %b = call i32 @lo()
  %c = call i32 @"x; y # \22z\22"()
  %ab = add i32 %a, %b
  %status = sub i32 %ab, %c
  ret i32 %status
}
